#pragma once

#include <string>
#include <vector>

#include <ferry/comparison.hpp>
#include <ferry/diagnosis.hpp>
#include <ferry/results.hpp>
#include <ferry/scorecard.hpp>
#include <ferry/timeline.hpp>

namespace ferry {

/// Only a diagnosis can be written as `bad_hosts`, which is a name on each line.
enum class Format { table, json, csv, markdown, html, gbench, prometheus, bad_hosts };
enum class RateUnit { gb_per_s, gib_per_s, gbit_per_s };

struct Style {
  Format format = Format::table;
  RateUnit unit = RateUnit::gb_per_s;  ///< for people; fields that programs read are always GB/s
  bool colour = false;                 ///< of a table, by a terminal's codes
  bool embedded = false;               ///< HTML as one element for another page, whose own style it leaves alone
};

/// Only HTML shows the findings, which `findings_in` gives.
std::string render(Report const& report, Style const& style = {}, std::vector<Finding> const& findings = {});
/// People's formats also show what `analyse` gives: the scorecard, cache levels, and when offloading pays.
std::string render(Report const& report, Style const& style, std::vector<Finding> const& findings,
                   Analysis const& analysis);

/// Throws UsageError for gbench, Prometheus and `bad_hosts`, which have no place for it.
std::string render(History const& history, Style const& style = {});

/// `run` is what was just measured, or null. Formats that have room hold its results too. Throws UsageError for a
/// format that has no place for the comparison or the diagnosis, and no run to give instead.
std::string render(Comparison const& comparison, Style const& style = {}, Report const* run = nullptr);
std::string render(Diagnosis const& diagnosis, Style const& style = {}, Report const* run = nullptr);
/// With the run's analysis.
std::string render(Comparison const& comparison, Style const& style, Report const* run, Analysis const& analysis);

}  // namespace ferry
