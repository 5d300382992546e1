#pragma once

#include <string>

#include <ferry/results.hpp>

#include "analysis/compare/compare.hpp"
#include "analysis/doctor/doctor.hpp"
#include "report/document.hpp"
#include "report/wording.hpp"

namespace ferry {

enum class Format { table, json, csv, markdown, html, gbench, prometheus };
template <>
inline constexpr auto names<Format> = std::to_array<std::string_view>({"table", "json", "csv", "markdown", "html",
                                                                       "gbench", "prometheus"});

struct Style {
  Format format = Format::table;
  RateUnit unit = RateUnit::gb_per_s;  ///< for people; fields that programs read are always GB/s
  bool colour = false;
};

/// In a format that people read.
std::string render(Document const& document, Style const& style);
std::string render(Report const& report, Style const& style);
/// `run` is what was just measured, or null. Formats that have room hold its results too.
std::string render(Comparison const& comparison, Report const* run, Style const& style);
std::string render(Diagnosis const& diagnosis, Report const* run, Style const& style);

}  // namespace ferry
