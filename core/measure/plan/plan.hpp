#pragma once

#include <vector>

#include "device/choice.hpp"
#include "measure/plan/points.hpp"

namespace ferry {

/// Points whose repetitions are interleaved.
using Batch = std::vector<Point>;

inline constexpr std::size_t max_batch_size = 40;

/// A survey has many results, and is for a first look.
inline constexpr Seconds survey_max_time{0.2};

/// A survey is of one device, and the whole matrix would take minutes.
enum class SurveyPairs { from_first_device, all };

/// Case × device × axes, in the order of measuring. Throws UsageError.
std::vector<Batch> make_plan(Group const& group, Selection const& selection, DeviceChoice const& devices,
                             SurveyPairs pairs = SurveyPairs::from_first_device);

}  // namespace ferry
