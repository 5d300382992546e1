#include <ferry/run.hpp>
#include <ferry/suites.hpp>

#include "base/quantity.hpp"
#include "paired.hpp"
#include "subjects.hpp"

namespace ferry::bench {

doc::Table texture(Setup const& setup) {
  auto const timed = [&](Selection const& selection) -> Contender {
    return [&setup, selection] {
      return median_time(run(suites::everything(), setup.device, selection, {.iterations = 1, .warmup_iterations = 3}));
    };
  };
  std::vector contenders{timed({{"device:copy"}, {{"size", "512MiB"}}})};
  for (int offset = 0; offset <= 16; ++offset) {
    contenders.push_back(timed(
        {{"texture:copy"}, {{"elements", "128Mi"}, {"method", "texture-wide"}, {"offset", std::to_string(offset)}}}));
  }
  auto const times = alternate(contenders, setup.rounds);
  doc::Table table{{{"offset"}, {"texture-wide, GB/s"}, {"over the driver's aligned copy"}}};
  for (std::size_t i = 1; i < times.size(); ++i) {
    table.rows.push_back({std::to_string(i - 1), typical_rate(512 * MiB, times[i]), ratio(times[0], times[i])});
  }
  return table;
}

}  // namespace ferry::bench
