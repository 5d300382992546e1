#pragma once

#include <ferry/report.hpp>

#include "analysis/names.hpp"

namespace ferry {

template <>
inline constexpr auto names<Format> = std::to_array<std::string_view>({"table", "json", "csv", "markdown", "html",
                                                                       "gbench", "prometheus", "bad-hosts"});
template <>
inline constexpr auto names<RateUnit> = std::to_array<std::string_view>({"GB/s", "GiB/s", "Gbit/s"});

inline bool is_for_people(Format format) {
  return format == Format::table || format == Format::markdown || format == Format::html;
}

/// What a file of this name holds, if its extension tells.
std::optional<Format> format_by_extension(std::string const& path);

}  // namespace ferry
