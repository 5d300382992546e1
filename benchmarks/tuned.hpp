#pragma once

#include <ferry/transfer.hpp>

#include "paired.hpp"

namespace ferry::bench {

/// Runs the contender until the Transfer has no more trials for its copies.
inline void run_until_tuned(Transfer const& transfer, Contender const& contender) {
  auto const steps = [&] { return transfer.tuning_report().kinds + transfer.tuning_report().trials; };
  for (bool changed = true; changed;) {
    auto const before = steps();
    contender();
    changed = steps() != before;
  }
}

}  // namespace ferry::bench
