#pragma once

#include "base/workers.hpp"
#include "transfer/packing.hpp"
#include "transfer/tuning.hpp"

namespace ferry {

/// One copy through a ring of pinned memory, in which the host's threads and the link work at the same time.
///
/// The threads copy small *shares* between the caller's memory and the ring, in order. The caller's thread alone talks
/// to the driver, and sends several shares in one call: a *chunk*.
struct Pipeline {
  Tuning const& tuning;
  Workers& workers;
  Queue& queue;
  View ring;
  /// The number of bytes that take the host as long in a plain copy. It sets the number of threads.
  std::uint64_t effort;

  /// Returns when the last chunk is in the queue.
  void upload(HostCopy const& gather, View target) const;
  /// Returns when the last share has arrived.
  void download(View source, HostCopy const& scatter) const;
};

}  // namespace ferry
