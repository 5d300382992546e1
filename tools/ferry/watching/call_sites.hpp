#pragma once

#include "common/frames.hpp"
#include "results/trace.hpp"
#include "tools/ferry/watching/symbols.hpp"

namespace ferry {

/// The innermost frame that is no runtime's or wrapper's, with those around it.
CallSite call_site_of(trace::RawStack const& stack, Symbols& symbols);

}  // namespace ferry
