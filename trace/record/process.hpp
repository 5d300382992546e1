#pragma once

#include <atomic>

#include "common/ledger.hpp"

namespace ferry::trace {

/// Null where the process is not under `ferry trace`, and then nothing is watched.
Ledger* ledger();

/// Whether the CUDA driver has called this library.
inline std::atomic<bool> cuda_has_called = false;

}  // namespace ferry::trace
