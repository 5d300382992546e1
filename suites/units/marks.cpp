#include "marks.hpp"

#include <algorithm>
#include <vector>

#include "results/statistics.hpp"

namespace ferry::suites {

void UnitPaces::add(std::span<Marks const> marks, std::uint64_t operations) {
  std::map<std::uint64_t, std::vector<Marks>> by_unit;
  for (auto const& each : marks) {
    // A team that was put aside for another process may go on elsewhere, where the count of cycles is another.
    if (each.are_known() && each.start.unit == each.end.unit) by_unit[each.start.unit].push_back(each);
  }

  for (auto const& [unit, teams] : by_unit) {
    auto& best = best_[unit];
    auto const start = std::ranges::min(teams, {}, [](Marks const& each) { return each.start.cycles; }).start;
    auto const end = std::ranges::max(teams, {}, [](Marks const& each) { return each.end.cycles; }).end;
    if (end.cycles <= start.cycles || end.nanoseconds <= start.nanoseconds) continue;
    auto const cycles = static_cast<double>(end.cycles - start.cycles);
    best.per_cycle = std::max(best.per_cycle, static_cast<double>(operations * teams.size()) / cycles);
    best.clock_mhz = std::max(best.clock_mhz, 1000 * cycles / static_cast<double>(end.nanoseconds - start.nanoseconds));
  }
}

std::optional<CountedPace> UnitPaces::summary() const {
  std::vector<double> per_cycle;
  std::vector<double> clocks;
  CountedPace counted;
  for (auto const& [unit, pace] : best_) {
    if (pace.per_cycle == 0) continue;
    if (per_cycle.empty() || pace.per_cycle < counted.slowest_per_cycle) {
      counted.slowest_unit = unit;
      counted.slowest_per_cycle = pace.per_cycle;
    }
    per_cycle.push_back(pace.per_cycle);
    clocks.push_back(pace.clock_mhz);
  }
  if (per_cycle.empty()) return std::nullopt;
  counted.per_cycle = median(per_cycle);
  counted.clock_mhz = median(clocks);
  counted.lowest_clock_mhz = std::ranges::min(clocks);
  return counted;
}

}  // namespace ferry::suites
