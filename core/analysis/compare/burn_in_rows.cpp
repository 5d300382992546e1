#include "analysis/compare/burn_in_rows.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "results/burn_in.hpp"

namespace ferry {
namespace {

struct BurnInRow {
  Load load;
  char const* name;
};

constexpr std::array burn_in_rows{BurnInRow{Load::link, "burn-in:link"}, BurnInRow{Load::memory, "burn-in:memory"},
                                  BurnInRow{Load::arithmetic, "burn-in:arithmetic"}};

/// Bytes or operations a second, over every `step`th span from `first` on.
double rate_over(std::vector<LoadSpan> const& spans, std::size_t first, std::size_t step) {
  double amount = 0;
  Seconds time{};
  for (auto i = first; i < spans.size(); i += step) {
    amount += spans[i].progress.amount;
    time += spans[i].loaded_time();
  }
  return time.count() > 0 ? amount / time.count() : 0;
}

/// Gives `result` the load's work in a mean second, or marks it as skipped.
void set_mean_rate(BurnIn const& burn_in, Load load, Result& result) {
  constexpr std::size_t most_repetitions = 5;
  constexpr double largest_count = 1e19;
  constexpr Nanoseconds second = Seconds(1);
  auto const spans = spans_of(burn_in, load);
  auto const mean = rate_over(spans, 0, 1);
  bool const has_rate = mean >= 1 && mean < largest_count;
  if (!burn_in.finished || !has_rate) {
    result.status = Status::skipped;
    result.reason = burn_in.finished ? "the load has no rate" : "the burn-in did not finish";
    return;
  }
  (load == Load::arithmetic ? result.operations : result.bytes) = static_cast<std::uint64_t>(mean);
  result.time = Times{.p50 = second};
  // Each repetition draws on the whole burn-in. Otherwise a GPU that slows as it warms would only look noisy.
  auto const repetitions = std::min(spans.size(), most_repetitions);
  for (std::size_t i = 0; i < repetitions; ++i) {
    if (auto const rate = rate_over(spans, i, repetitions); rate > 0)
      result.repetitions.push_back(second * mean / rate);
  }
}

void add_as_results(BurnIn const& burn_in, std::vector<Result>& results) {
  // A longer burn-in runs hotter, and one with a load or type fewer gives the others more. Neither is the same figure.
  Axes axes{{"length", fmt::format("{:g} s", burn_in.planned.count())}};
  if (!burn_in.skipped.empty()) axes.emplace_back("loads", fmt::format("{} skipped", burn_in.skipped.size()));
  if (!burn_in.types.empty()) axes.emplace_back("types", burn_in.types.size());
  for (auto const& [load, name] : burn_in_rows) {
    if (burn_in.skipped.contains(load)) continue;
    auto& result = results.emplace_back(Result{.name = name, .device = burn_in.device, .axes = axes, .verified = true});
    if (burn_in.failure.empty()) {
      set_mean_rate(burn_in, load, result);
    } else {
      result.status = Status::failed;
      result.reason = burn_in.failure;
    }
  }
}

}  // namespace

Side with_burn_in_rows(Side side, Comparison& comparison) {
  if (std::ranges::all_of(side.runs, [](Report const& run) { return run.burn_ins.empty(); })) return side;
  auto const runs = std::make_shared<std::vector<Report>>(side.runs.begin(), side.runs.end());
  for (auto& run : *runs) {
    for (auto const& burn_in : run.burn_ins) add_as_results(burn_in, run.results);
  }
  comparison.own_runs.push_back(runs);
  side.runs = *runs;
  return side;
}

}  // namespace ferry
