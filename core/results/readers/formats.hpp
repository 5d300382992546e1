#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <ferry/results.hpp>

namespace ferry {

class Node;

inline constexpr auto nowhere = std::string_view::npos;

/// Each returns nothing for a text that is not of its kind, and throws UsageError for a broken one that is.
std::vector<Report> parse_json_reports(std::string_view text);
std::vector<Report> parse_nvbandwidth_text(std::string_view text);
std::vector<Report> parse_bandwidthtest(std::string_view text);

Report from_ferry_json(Node const& root);
Report from_nvbandwidth_json(Node const& root);

[[noreturn]] inline void refuse_at(std::size_t line, std::string const& cause) {
  throw UsageError("line " + std::to_string(line) + ": " + cause);
}

/// No figure outside this range is a measurement, and within it no ratio or product overflows.
inline bool plausible(double figure) { return figure >= 1e-12 && figure <= 1e18; }

}  // namespace ferry
