#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "transfer/pipeline.hpp"

namespace ferry {

/// The memory and the threads that a Transfer moves data through, in one direction. They are taken when first needed,
/// and kept.
///
/// - The *ring* is pinned memory, between the caller's memory and the link.
/// - The *scratch* is device memory, where data lies before one command puts it in place, or after one has taken it.
/// - The *table* lists pieces for a kernel. It is written on the host, and read on the device.
class Staging {
 public:
  enum class Needs { ring, ring_and_scratch };
  /// What a copy leaves in its queue that needs this memory.
  enum class Left { nothing, work };

  /// `running` is as in a Crew.
  Staging(std::shared_ptr<Device> device, Tuning const& tuning, std::atomic<unsigned>& running)
      : device_(std::move(device)), tuning_(tuning), running_(running) {}
  Staging(Staging const&) = delete;
  ~Staging();

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] Tuning const& tuning() const { return tuning_; }
  /// Whether the device has Ferry's copy kernels. The first call loads them, which may wait for all its queues.
  [[nodiscard]] bool has_kernels();
  /// Whether they can work on pinned memory while the host does.
  [[nodiscard]] bool kernels_reach_host();
  /// The size from which staging may pay. Below Tuning::staged_from, the gain doesn't repay taking the ring.
  [[nodiscard]] std::uint64_t least_to_try() const {
    return has_ring_ && tuning_.self_tuning ? std::min(tuning_.try_staging_from, tuning_.staged_from)
                                            : tuning_.staged_from;
  }
  [[nodiscard]] bool ring_was_refused() const { return ring_refused_; }
  /// Whether no thread of the Transfer is staging a copy.
  [[nodiscard]] bool is_quiet() const { return running_ == 0; }

  /// Runs `copy`, which queues work on `queue`, once no other copy uses the memory.
  ///
  /// Returns false, having done nothing, if the memory can't be had, or if the copy that has it is stalled. That one
  /// may lie behind work that waits for this one.
  bool use(Queue& queue, Needs needs, std::function<Left()> const& copy);

  // The rest is for that `copy` to call.

  /// For `size` bytes, through the next part of the ring.
  [[nodiscard]] Pipeline pipeline(Queue& queue, Direction direction, std::uint64_t size, unsigned threads);

  // Between the caller's memory and one range of the device's, in chunks. `effort` is as in Tuning::threads_for.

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
  /// Room for data, and behind it for ShareCounts and the table.
  struct Block {
    MemoryKind kind;
    std::uint64_t data_bytes;
    Buffer buffer{};
    bool refused = false;

    [[nodiscard]] View data() const;
    [[nodiscard]] View counts() const;
    [[nodiscard]] View table(std::uint64_t count) const;
  };

  [[nodiscard]] bool is_stalled() const;
  [[nodiscard]] Scope await_turn();
  bool await_last_use();
  bool allocate(Block& block);
  bool allocate(Needs needs);
  View next_part_of_ring(std::uint64_t wanted);

  std::shared_ptr<Device> device_;
  Tuning tuning_;
  std::atomic<unsigned>& running_;
  std::atomic<bool> has_ring_ = false;
  std::atomic<bool> ring_refused_ = false;
  std::mutex kernels_mutex_;
  std::optional<bool> has_kernels_;  ///< once the device has answered
  alignas(64) std::atomic<Instant> last_progress_{};

  alignas(64) std::mutex mutex_;  ///< over the next two
  std::condition_variable turn_ended_;
  bool in_use_ = false;

  // These belong to the copy whose turn it is.
  Block pinned_{MemoryKind::pinned, tuning_.ring_bytes};
  Block on_device_{MemoryKind::device, tuning_.packed_bytes};
  Scope kept_for_relays_;
  std::unique_ptr<Marker> last_use_;
  std::uint64_t ring_position_ = 0;
  std::vector<PackedPiece> packing_list_;
  Workers workers_{tuning_.linger};
};

/// A download has ended when its threads have.
inline Staging::Left left_by(Direction direction) {
  return direction == Direction::upload ? Staging::Left::work : Staging::Left::nothing;
}

}  // namespace ferry
