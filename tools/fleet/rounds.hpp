#pragma once

#include <ferry/results.hpp>

#include "cli/flags.hpp"
#include "ranks.hpp"

namespace ferry::fleet {

/// Shares a host's devices out among its ranks, which take turns to measure. Each calls `finished` once, with its own
/// report, as soon as it has one.
void examine_host(Ranks const& host, Arguments const& flags, Seconds deadline,
                  std::function<void(Report const&)> const& finished);

}  // namespace ferry::fleet
