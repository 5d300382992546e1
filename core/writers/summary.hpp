#pragma once

#include <ferry/results.hpp>

#include "writers/document.hpp"
#include "writers/wording.hpp"

namespace ferry {

/// A report as people read it.
Document summarise(Report const& report, RateUnit unit);

}  // namespace ferry
