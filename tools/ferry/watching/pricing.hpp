#pragma once

#include "results/trace.hpp"

namespace ferry {

/// Sets the trace's findings, priced by measuring the copies in question on this machine. That is done in a child, so a
/// driver that crashes or hangs costs only the prices. A note says why any are missing.
void add_priced_findings(Trace& trace);

/// The same without measuring.
void add_unpriced_findings(Trace& trace);

}  // namespace ferry
