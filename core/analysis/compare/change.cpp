#include "analysis/compare/change.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

namespace ferry {
namespace {

namespace statistics = boost::math::statistics;

/// A lone run can't show how runs differ. It is taken to be off by half the spread of its repetitions, beyond its own
/// error, which about doubles its interval.
constexpr double lone_run_variance = 0.25;

std::optional<double> log_cost(Result const& result) {
  if (auto const rate = result.gb_per_s()) return -std::log(*rate);
  return result.time && result.time->p50.count() > 0 ? std::optional(std::log(result.time->p50.count())) : std::nullopt;
}

struct Spread {
  double variance = 0;  ///< of one run's log time
  double freedom = 0;
};

/// From the repetitions of one run, with `between` times their variance added for what differs between runs.
std::optional<Spread> spread_within(Result const& result, double between) {
  std::vector<double> logs;
  for (auto const time : result.repetitions) {
    if (time.count() > 0) logs.push_back(std::log(time.count()));
  }
  if (logs.size() < 3) return std::nullopt;
  // The figure is a median, which one disturbed repetition doesn't move, so it should not widen the interval either.
  std::ranges::sort(logs);
  if (logs.size() >= 8) logs.back() = logs[logs.size() - 2];
  auto const count = static_cast<double>(logs.size());
  return Spread{statistics::sample_variance(logs) * (1 / count + between), count - 1};
}

std::optional<Spread> spread_of(Results const& runs) {
  if (runs.size() == 1) return spread_within(*runs[0], lone_run_variance);
  std::vector<double> logs;
  double within = 0;
  for (auto const* run : runs) {
    logs.push_back(log_cost(*run).value_or(0));
    within += spread_within(*run, 0).value_or(Spread{}).variance / static_cast<double>(runs.size());
  }
  // The variance of two runs is known so poorly that no change would count. They tell no less than one of them does.
  if (auto const lone = runs.size() == 2 ? spread_within(*runs[0], lone_run_variance) : std::nullopt) {
    return Spread{std::max(statistics::sample_variance(logs), lone->variance), lone->freedom};
  }
  // A few runs may agree by luck, but they can't truly agree better than each is known.
  return Spread{std::max(statistics::sample_variance(logs), within), static_cast<double>(runs.size() - 1)};
}

/// Of the difference between the sides' means.
std::optional<Spread> spread_of_difference(Results const& a, Results const& b) {
  auto first = spread_of(a);
  auto second = spread_of(b);
  // A lone run is one more draw like the other side's, unless its own repetitions are worse still.
  auto const borrow = [](std::optional<Spread>& lone, Result const& run, Spread const& many) {
    lone = Spread{std::max(many.variance, spread_within(run, 0).value_or(Spread{}).variance), many.freedom};
  };
  bool const borrowed = (a.size() == 1) != (b.size() == 1);
  if (borrowed && a.size() == 1 && second) borrow(first, *a[0], *second);
  if (borrowed && b.size() == 1 && first) borrow(second, *b[0], *first);
  if (!first || !second) return std::nullopt;

  auto const of_a = first->variance / static_cast<double>(a.size());
  auto const of_b = second->variance / static_cast<double>(b.size());
  auto const sum = of_a + of_b;
  if (borrowed || sum == 0) return Spread{sum, first->freedom};
  return Spread{sum, sum * sum / (of_a * of_a / first->freedom + of_b * of_b / second->freedom)};  // Welch
}

}  // namespace

std::optional<double> mean_log_cost(Results const& runs) {
  double sum = 0;
  for (auto const* run : runs) {
    auto const cost = log_cost(*run);
    if (!cost) return std::nullopt;
    sum += *cost;
  }
  return sum / static_cast<double>(runs.size());
}

double critical_value(double freedom, double risk) {
  using Fast = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return quantile(complement(boost::math::students_t_distribution<double, Fast>(std::floor(freedom + 1e-6)), risk / 2));
}

Estimate estimate_change(Results const& a, Results const& b, double threshold, std::size_t rows, double own_shift) {
  auto const cost_a = mean_log_cost(a);
  auto const cost_b = mean_log_cost(b);
  if (!cost_a || !cost_b || a[0]->gb_per_s().has_value() != b[0]->gb_per_s().has_value()) return {};
  auto const shift = *cost_b - *cost_a;
  auto const limit = std::log1p(threshold);
  auto const direction = shift > 0 ? Change::slower : Change::faster;
  Estimate estimate{.ratio = std::exp(shift)};
  if (a[0]->imported || b[0]->imported) {
    estimate.change = std::abs(shift) > limit ? direction : Change::same;
    return estimate;
  }

  auto const spread = spread_of_difference(a, b);
  if (!spread) return estimate;
  auto const margin = [&](double risk) { return critical_value(spread->freedom, risk) * std::sqrt(spread->variance); };
  auto const half_width = margin(0.05);
  estimate.interval = {std::exp(std::max(shift - half_width, -600.0)), std::exp(std::min(shift + half_width, 600.0))};

  // Drift is no excuse for a row that moved alone, but its own noise still is.
  auto const own_error = std::sqrt(spread_within(*b[0], 0).value_or(*spread).variance);
  bool const moved_alone = (shift > 0 ? own_shift : -own_shift) > std::max(limit, 3 * own_error);
  // Bonferroni's correction: 5% of whole comparisons raise a false alarm, however many rows they have.
  auto least = margin(0.05 / static_cast<double>(rows));
  // Runs made one after another don't show the slow drift that lies between them and a later one.
  if ((a.size() == 1) != (b.size() == 1)) least = std::max(least, limit + half_width);
  if (std::abs(shift) > limit && (moved_alone || std::abs(shift) > least)) {
    estimate.change = direction;
  } else if (std::abs(shift) + half_width <= limit) {
    estimate.change = Change::same;
  }
  return estimate;
}

}  // namespace ferry
