#include "measure/plan/doubts.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "measure/plan/digit_groups.hpp"
#include "measure/plan/points.hpp"

namespace ferry {

std::vector<std::string> doubts_about(Group const& group, Selection const& selection) {
  auto const cases = select_cases(group, selection.cases);
  std::vector<std::string> doubts;
  for (auto const& given : selection.axes) {
    auto const takes_it = [&](Case const* test) {
      return std::ranges::any_of(test->axes, [&](Axis const& axis) { return axis.name == given.first && !axis.fixed; });
    };
    if (given.first != "numa" && std::ranges::none_of(cases, takes_it)) {
      doubts.push_back(
          fmt::format("the selected cases keep their {} fixed, so the one given has no effect", given.first));
    }
  }
  for (auto const& [axis, list] : selection.axes) {
    if (auto const doubt = doubt_about_commas(axis, list)) doubts.push_back(*doubt);
  }
  return doubts;
}

}  // namespace ferry
