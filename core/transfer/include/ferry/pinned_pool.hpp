#pragma once

#include <cstdint>
#include <memory>

#include <ferry/device.hpp>

namespace ferry {

/// Pinned memory for results, which is used again. A download into it runs at the link's rate and takes no CPU, where
/// new memory must be faulted in, and pinning anew takes longer than the copy.
///
/// Any thread may use it, and copies of it share one pool. A forked child is refused.
class PinnedPool {
 public:
  /// It never holds more than `limit` bytes, lent or idle.
  PinnedPool(std::shared_ptr<Device> device, std::uint64_t limit);

  /// Memory whose content is undefined. It returns to the pool when the Buffer ends, which may be after the pool's own
  /// end, and must be after all queued work on it.
  ///
  /// Where the limit or the driver leaves no room, the memory is pageable, as the view's kind says. Throws OutOfMemory
  /// if the host has none of that either.
  [[nodiscard]] Buffer take(std::uint64_t size);

  /// The pinned bytes that it holds, lent or idle. A buffer takes whole pages, and up to a quarter more than its size.
  [[nodiscard]] std::uint64_t held_bytes() const;
  /// Frees what is idle.
  void trim();

 private:
  class Store;

  [[nodiscard]] Store& store() const;

  std::shared_ptr<Store> store_;
};

}  // namespace ferry
