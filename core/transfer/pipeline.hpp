#pragma once

#include "transfer/crew.hpp"
#include "transfer/packing.hpp"
#include "transfer/tuning.hpp"

namespace ferry {

/// Queues the move of a chunk over the link: between `in_ring`, and where the packed data from `position` on lies on
/// the device. Returns a marker behind that.
using LinkCopy = std::function<std::unique_ptr<Marker>(Queue& queue, std::uint64_t position, View in_ring)>;

/// One copy through a ring of pinned memory, in which the host's threads and the link work at the same time.
///
/// The threads copy small *shares* between the caller's memory and the ring, in order. The caller's thread alone talks
/// to the driver, and sends several shares in one call: a *chunk*.
struct Pipeline {
  Tuning const& tuning;
  Crew crew;
  Queue& queue;
  /// If there is one, every other chunk goes there, so that the link is busy while a kernel starts or ends.
  Queue* second_queue;
  View ring;
  std::uint64_t size;  ///< of the packed data

  /// Returns when the last chunk is in the queue.
  void upload(HostCopy const& gather, LinkCopy const& send) const;
  /// Returns when the last share has arrived.
  void download(LinkCopy const& fetch, HostCopy const& scatter) const;
};

}  // namespace ferry
