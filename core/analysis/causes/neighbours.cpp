// Other processes as causes.

#include <fmt/format.h>

#include "analysis/causes/inquiry.hpp"
#include "base/quantity.hpp"

namespace ferry::cause {
namespace {

constexpr char const* stop_them =
    "Stop the GPU's other processes (nvidia-smi or amd-smi lists them), and run it again.";

Background const& background_of(Inquiry const& inquiry) { return inquiry.evidence.investigation->background; }

}  // namespace

Answer link_traffic(Inquiry const& inquiry) {
  auto const traffic = background_of(inquiry).link_gb_per_s;
  if (!traffic) return not_examined("only NVML counts a link's traffic");
  auto const scale = inquiry.ceiling ? inquiry.ceiling->gb_per_s : check::best_link_rate(inquiry.evidence.measured);
  if (*traffic <= threshold::link_traffic * scale) {
    return ruled_out(fmt::format("{:.1f} GB/s crossed the link while Ferry was idle", *traffic));
  }
  return {Standing::shown,
          fmt::format("other processes moved {} GB/s over the link while Ferry was idle", format_figure(*traffic)),
          stop_them, inquiry.rate() + *traffic};
}

/// A GPU counts as busy under copies too, so the wait of a kernel is what tells.
Answer compute_units(Inquiry const& inquiry) {
  CaseMeaning const launch{CaseKind::launch_latency};
  auto const launches = experiments(inquiry, launch);
  if (launches.empty()) return without_experiment(inquiry, launch);
  auto const times = launches.front()->time.value_or(Times{});
  auto const& background = background_of(inquiry);
  bool const others_work = background.compute_share.value_or(0) > 0.1;
  auto const wait = others_work ? std::max(times.p50, times.mean) : times.p50;

  if (wait < threshold::waiting_launch) {
    // Not every GPU makes processes take turns.
    if (others_work && link_traffic(inquiry).standing != Standing::shown) {
      return {Standing::guessed,
              fmt::format("the GPU was busy for {} of the time while Ferry was idle",
                          format_percent(background.compute_share.value_or(0))),
              stop_them};
    }
    return ruled_out(fmt::format("an empty kernel takes {}", format_time(wait)));
  }
  if (!others_work) {
    auto const evidence = fmt::format("an empty kernel takes {}", format_time(wait));
    if (background.compute_share) return ruled_out(evidence + ", but the GPU is idle when Ferry is");
    return {Standing::guessed, evidence, stop_them};
  }
  return {Standing::shown,
          fmt::format("other processes' kernels keep the GPU busy, and an empty kernel waits {} for its turn",
                      format_time(wait)),
          stop_them};
}

Answer starved_cpu(Inquiry const& inquiry) {
  auto const share = background_of(inquiry).cpu_share;
  if (!share) return not_examined("the experiment was not made");
  auto evidence = fmt::format("a thread that never sleeps gets {} of a CPU", format_percent(*share));
  if (*share >= threshold::starved) return ruled_out(evidence);

  std::optional<double> best;
  auto const* const copy = copy_experiment(inquiry, inquiry.direction, Method::driver);
  if (copy != nullptr && copy->time && copy->time->min.count() > 0 && copy->time->mean.count() > 0) {
    auto const bytes = static_cast<double>(copy->bytes.value_or(0));
    best = bytes / copy->time->min.count();
    evidence += fmt::format(", and {}s average {} GB/s where the best reaches {}", name_of(inquiry.direction),
                            format_figure(bytes / copy->time->mean.count()), format_figure(*best));
  }
  return {Standing::shown, evidence,
          "Give the process a CPU of its own: see taskset -p, its cgroup's cpu.max, and the scheduler's binding.",
          best};
}

}  // namespace ferry::cause
