#pragma once

#include <ferry/report.hpp>

#include "analysis/names.hpp"

namespace ferry {

template <>
inline constexpr auto names<Format> = std::to_array<std::string_view>({"table", "json", "csv", "markdown", "html",
                                                                       "gbench", "prometheus", "bad-hosts"});
template <>
inline constexpr auto names<RateUnit> = std::to_array<std::string_view>({"GB/s", "GiB/s", "Gbit/s"});

}  // namespace ferry
