#pragma once

#include <string>

#include <ferry/comparison.hpp>
#include <ferry/diagnosis.hpp>
#include <ferry/results.hpp>

#include "results/json.hpp"

namespace ferry {

Json to_json(DeviceInfo const& device);
Json to_json(Axes const& axes);
Json to_json(Comparison const& comparison);
Json to_json(Diagnosis const& diagnosis);

/// The result file, with a line for each device and each result.
std::string render_json(Report const& report);
/// The same, and then the members of the object `extra`.
std::string render_json(Report const& report, Json const& extra);

}  // namespace ferry
