#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace ferry {

using Json = nlohmann::ordered_json;

/// Of the result files that this release reads and writes.
inline constexpr int format_version = 1;

/// Bytes that are not UTF-8, as in some drivers' names, are replaced.
std::string dump(Json const& json, int indent = -1);

}  // namespace ferry
