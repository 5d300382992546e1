#pragma once

#include <ferry/results.hpp>

#include "child.hpp"
#include "ranks.hpp"

namespace ferry::fleet {

/// Shares a host's devices out among its ranks, which take turns to measure. Each calls `finished` once, with its own
/// report, as soon as it has one.
void examine_host(Ranks const& host, Examination const& examination,
                  std::function<void(Report const&)> const& finished);

/// The longest that this can take.
Seconds time_for_host(std::size_t ranks, Seconds deadline);

}  // namespace ferry::fleet
