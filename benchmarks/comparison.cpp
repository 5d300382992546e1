#include "comparison.hpp"

#include "base/clock.hpp"
#include "base/quantity.hpp"

namespace ferry::bench {

void Comparison::add(std::uint64_t bytes, Side const& ours, std::vector<Side> const& baselines) {
  transfer = Transfer(setup.device);
  std::vector sides{ours};
  sides.insert(sides.end(), baselines.begin(), baselines.end());
  auto const calls = std::clamp<std::uint64_t>(512 * MiB / bytes, 1, 16);

  std::vector<Figures> cpu_times(sides.size());
  std::vector<Contender> contenders;
  contenders.reserve(sides.size());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    contenders.emplace_back([&, i] {
      auto const start = cpu_time(CLOCK_PROCESS_CPUTIME_ID);
      auto const time = time_calls(calls, [&] {
        sides[i].work();
        queue->finish();
      });
      Nanoseconds const used = cpu_time(CLOCK_PROCESS_CPUTIME_ID) - start;
      cpu_times[i].push_back(used.count() / static_cast<double>(calls));
      return time;
    });
    run_until_tuned(transfer, contenders.back());
    cpu_times[i].clear();
  }

  auto const times = alternate(contenders, setup.rounds);
  for (std::size_t i = 0; i < sides.size(); ++i) {
    bool const is_ours = i == 0;
    table.rows.push_back({(is_ours ? "" : "... ") + sides[i].name, typical_time(times[i]),
                          typical_rate(bytes, times[i]), typical_time(cpu_times[i]),
                          is_ours ? "" : ratio(times[i], times[0]),
                          is_ours ? format_time(transfer.tuning_report().time_lost) : ""});
  }
}

}  // namespace ferry::bench
