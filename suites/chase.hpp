#pragma once

#include <ferry/trial.hpp>

namespace ferry::suites {

/// Times one load of a kernel on the trial's first device, which chases pointers through a ring of the trial's size.
/// The device `owner` allocates the ring.
void measure_chase(Trial& trial, MemoryKind kind, std::size_t owner);

}  // namespace ferry::suites
