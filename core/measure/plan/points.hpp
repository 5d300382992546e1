#pragma once

#include <memory>
#include <string>
#include <vector>

#include <ferry/case.hpp>

#include "base/quantity.hpp"

namespace ferry {

/// One result to be measured.
struct Point {
  Case const* test = nullptr;
  Axes axes{};                                     ///< every axis of the case
  std::vector<std::shared_ptr<Device>> devices{};  ///< empty until the point is planned
  std::string skip_reason{};                       ///< why it must be skipped, if that is known already
  std::size_t batch = 0;                           ///< counts those of one size, where they are too many for one
  double time_share = 1;                           ///< as Selection has it
  bool in_survey = false;

  /// The NUMA node that the axis "numa" asks for.
  [[nodiscard]] std::optional<std::uint64_t> node() const {
    auto const* value = std::get_if<std::uint64_t>(find_axis(axes, "numa"));
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
};

inline bool is_of_pairs(Reach reach) { return reach != Reach::one_device && reach != Reach::all_devices; }

inline constexpr std::uint64_t largest_survey_size = 256 * MiB;

/// The cases that match any of the names or globs, or all for none. Throws UsageError for one that matches nothing.
std::vector<Case const*> select_cases(Group const& group, std::vector<std::string> const& patterns);

bool is_survey(Group const& group, Selection const& selection);

/// Every combination of the selected cases' axes. Needs no device, so usage errors come before a driver starts.
std::vector<Point> expand(Group const& group, Selection const& typed, DeviceInfo const& device = {},
                          std::uint64_t largest = largest_survey_size);

/// A result with the point's identity, and no figures yet.
Result blank_result(Point const& point);

}  // namespace ferry
