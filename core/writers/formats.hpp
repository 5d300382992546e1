#pragma once

#include <string>

#include <ferry/results.hpp>

#include "writers/document.hpp"
#include "writers/wording.hpp"

namespace ferry {

enum class Format { table, json, csv, markdown };
template <>
inline constexpr auto names<Format> = std::to_array<std::string_view>({"table", "json", "csv", "markdown"});

struct Style {
  Format format = Format::table;
  RateUnit unit = RateUnit::gb_per_s;  ///< for people; fields that programs read are always GB/s
  bool colour = false;
};

/// In a format that people read.
std::string render(Document const& document, Style const& style);
std::string render(Report const& report, Style const& style);

}  // namespace ferry
