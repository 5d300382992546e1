#pragma once

#include <ferry/report.hpp>

#include "analysis/trace/growth.hpp"
#include "results/trace.hpp"

namespace ferry {

/// Each throws UsageError for a format that has no place for it.
std::string render(Trace const& trace, Style const& style);
std::string render(TraceComparison const& comparison, Style const& style);

/// "fail: 2 sites grew".
std::string describe(TraceComparison const& comparison);

/// The trace file.
std::string render_json(Trace const& trace);

/// Throws UsageError unless a trace can be written so.
void check_trace_format(Format format);

}  // namespace ferry
