#pragma once

#include <ferry/results.hpp>

#include "writers/document.hpp"
#include "writers/wording.hpp"

namespace ferry {

/// A report as people read it.
Document summarise(Report const& report, RateUnit unit);

/// Skipped and failed cases, with their reasons.
void add_troubles(Document& document, Report const& report);

}  // namespace ferry
