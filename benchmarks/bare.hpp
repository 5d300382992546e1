#pragma once

#include <ferry/device.hpp>

#include "paired.hpp"

namespace ferry::bench {

struct BareCopy {
  bool upload;
  bool pinned;
  std::size_t size;
  std::size_t samples;
};

/// The loop that an application would write, with memory and a queue of its own. A run gives the median time.
Contender bare_cuda(Device& device, BareCopy const& copy);
Contender bare_opencl(Device& device, BareCopy const& copy);

/// Submits the pieces with cudaMemcpyBatchAsync. Throws Unsupported where the toolkit has no such call.
void cuda_batch(Queue& queue, View source, View target, std::span<Piece const> pieces);

}  // namespace ferry::bench
