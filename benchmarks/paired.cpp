#include "paired.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "measure/runner/resources.hpp"
#include "results/statistics.hpp"

namespace ferry::bench {

std::vector<Figures> alternate(std::vector<Contender> const& contenders, std::size_t rounds) {
  std::vector<Figures> figures(contenders.size());
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(1);
  for (auto const& contender : contenders) contender();
  for (std::size_t round = 0; round < rounds; ++round) {
    std::ranges::shuffle(order, random);
    for (auto const i : order) figures[i].push_back(contenders[i]());
  }
  return figures;
}

std::string ratio(Figures const& numerator, Figures const& denominator) {
  Figures ratios(numerator.size());
  std::ranges::transform(numerator, denominator, ratios.begin(), std::divides());
  auto const middle = median(ratios);
  auto const text = [&](double value) { return fmt::format("{:.{}f}", value, middle < 2 ? 3 : 1); };
  auto const interval = median_interval(ratios);
  return interval ? fmt::format("{} ({} to {})", text(middle), text(interval->low), text(interval->high))
                  : text(middle);
}

std::string typical_time(Figures const& times) { return format_time(Nanoseconds(median(times))); }

std::string typical_rate(std::uint64_t bytes, Figures const& times) {
  return format_figure(static_cast<double>(bytes) / median(times));
}

double time_calls(std::size_t count, std::function<void()> const& call) {
  Figures times(count);
  for (auto& time : times) {
    auto const start = steady_now();
    call();
    time = Nanoseconds(steady_now() - start).count();
  }
  return median(times);
}

}  // namespace ferry::bench
