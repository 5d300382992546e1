#pragma once

#include "analysis/trace/prices.hpp"

namespace ferry {

/// What the traced program could do better, the dearest first. docs/methods.md has the rules.
std::vector<TraceFinding> findings_in(Trace const& trace, MeasureCopy const& measure);

}  // namespace ferry
