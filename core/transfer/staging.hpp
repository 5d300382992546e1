#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "base/workers.hpp"
#include "transfer/packing.hpp"
#include "transfer/tuning.hpp"

namespace ferry {

/// The memory and the threads that a Transfer moves data through. They are taken when first needed, and kept.
///
/// - The *ring* is pinned memory, between the caller's memory and the link.
/// - The *scratch* is device memory, where packed data lies before a kernel spreads it, or after one has gathered it.
/// - The *table* lists pieces for a kernel. It is written on the host, and read on the device.
class Staging {
 public:
  enum class Needs { ring, everything };

  Staging(std::shared_ptr<Device> device, Tuning const& tuning) : device_(std::move(device)), tuning_(tuning) {}
  Staging(Staging const&) = delete;
  ~Staging();

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] Tuning const& tuning() const { return tuning_; }

  /// Runs `copy`, which queues work on `queue`, once no other copy uses the memory.
  /// Returns false, having done nothing, if the memory can't be had.
  bool use(Queue& queue, Needs needs, std::function<void()> const& copy);

  // The rest is for that `copy` to call. `effort` is the number of bytes that take the host as long in a plain copy.

  /// Returns when the caller's memory has been read. The last chunks may still be in the queue, and need the ring.
  void upload(Queue& queue, HostCopy const& gather, View target, std::uint64_t effort);
  /// Returns when the data has arrived.
  void download(Queue& queue, View source, HostCopy const& scatter, std::uint64_t effort);

  [[nodiscard]] View scratch(std::uint64_t size) const;
  [[nodiscard]] std::span<Piece> table() const;
  /// Queues a copy of the table's first `count` pieces to the device, and returns where they will be.
  View upload_table(Queue& queue, std::uint64_t count) const;
  /// Room for the host's own list of the pieces that it packs.
  std::vector<PackedPiece>& packing_list() { return packing_list_; }

 private:
  /// Room for data, and behind it for the table.
  struct Block {
    MemoryKind kind;
    std::uint64_t data_bytes;
    Buffer buffer{};
    bool refused = false;

    [[nodiscard]] View data() const;
    [[nodiscard]] View table(std::uint64_t count) const;
  };

  bool allocate(Block& block);
  View next_part_of_ring(std::uint64_t wanted);

  std::shared_ptr<Device> device_;
  Tuning tuning_;

  std::mutex mutex_;  ///< over all that follows
  Block pinned_{MemoryKind::pinned, tuning_.ring_bytes};
  Block on_device_{MemoryKind::device, tuning_.packed_bytes};
  std::unique_ptr<Marker> last_use_;
  std::uint64_t ring_position_ = 0;
  std::vector<PackedPiece> packing_list_;
  Workers workers_;
};

}  // namespace ferry
