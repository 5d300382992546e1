#pragma once

#include "record/opencl/stand_ins.hpp"

namespace ferry::trace {

/// Gives the ledger a copy's time once its event has one. It takes over a reference to the event.
void time_when_done(cl_command_queue queue, cl_event event, CountedCopy const& copy, Instant queued_at);

/// Looks for events that have ended. It runs within the program's own calls, since a callback could come while the
/// process exits.
void collect_times();

}  // namespace ferry::trace
