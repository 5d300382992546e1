#pragma once

#include <atomic>

#include "common/boost_counts.hpp"

namespace ferry::trace {

/// Null where the process is not under `ferry boost`, and then every call goes to the driver.
BoostCounts* counts();

/// Whether the auditor hands the CUDA driver's copies on to this library.
inline std::atomic<bool> cuda_is_in_reach = false;

/// What became of a copy that was large enough.
enum class Outcome { not_pageable, no_gain, declined, taken };

/// Counts it, and returns whether it was taken over.
bool count_outcome(Outcome outcome, std::uint64_t bytes);

}  // namespace ferry::trace
