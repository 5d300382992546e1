#pragma once

#include <ferry/results.hpp>

#include "program/flags.hpp"
#include "writers/document.hpp"

namespace ferry::bench {

struct Setup {
  std::shared_ptr<Device> device;
  std::size_t rounds = 11;
  Arguments operands{};
};

/// Of the first result. Throws Error if it has none.
double median_time(std::vector<Result> const& results);

/// Ferry's figures beside bare API loops.
doc::Table overhead(Setup const& setup);
/// The runner on a device that does nothing.
doc::Table runner_cost(Setup const& setup);
/// Ferry's figures and running time beside those of the nvbandwidth that the operand names.
doc::Table nvbandwidth(Setup const& setup);
/// Transfer beside the driver, at the shapes that it is for.
doc::Table transfer(Setup const& setup);
/// The same at every size, for what Transfer may lose.
doc::Table transfer_sizes(Setup const& setup);
/// Staged copies under each operand's changes to the tuning, such as "threads=8,share=64K".
doc::Table tuning(Setup const& setup);

}  // namespace ferry::bench
