#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include <ferry/results.hpp>

namespace ferry {

using Json = nlohmann::ordered_json;

inline constexpr int format_version = 1;

Json to_json(DeviceInfo const& device);
Json to_json(Axes const& axes);
/// Bytes that are not UTF-8, as in some drivers' names, are replaced.
std::string dump(Json const& json, int indent = -1);

/// The result file, with a line for each device and each result.
std::string render_json(Report const& report);
/// The same, and then the members of the object `extra`.
std::string render_json(Report const& report, Json const& extra);

}  // namespace ferry
