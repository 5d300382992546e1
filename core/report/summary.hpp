#pragma once

#include <ferry/results.hpp>

#include "report/document.hpp"
#include "report/wording.hpp"

namespace ferry {

/// A report as people read it.
Document summarise(Report const& report, RateUnit unit);

}  // namespace ferry
