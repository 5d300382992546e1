#pragma once

#include <mutex>

#include "transfer/pipeline.hpp"

namespace ferry {

/// The inside of a Transfer. transfer.cpp chooses the way for each copy, and engine.cpp carries it out.
class Transfer::Engine {
 public:
  Engine(std::shared_ptr<Device> device, Tuning const& tuning) : device_(std::move(device)), tuning_(tuning) {}
  Engine(Engine const&) = delete;
  ~Engine();

  Route copy(Queue& queue, View source, View target);
  Route copy(Queue& queue, View source, View target, std::span<Piece const> pieces);
  Route copy(Queue& queue, View source, View target, Rect const& rect);

 private:
  /// Pinned or device memory: room for data, and then for a table of pieces.
  struct Store {
    MemoryKind kind;
    std::uint64_t data_bytes;
    Buffer buffer{};
    bool refused = false;

    [[nodiscard]] View data() const { return buffer.view().slice(0, data_bytes); }
    [[nodiscard]] View table(std::uint64_t pieces) const {
      return buffer.view().slice(data_bytes, pieces * sizeof(Piece));
    }
  };

  /// Runs `work` with the stores to itself. Returns false, having done nothing, if there is no memory for them.
  bool with_stores(Queue& queue, bool on_device_too, std::function<void()> const& work);
  [[nodiscard]] bool kernels_reach(View view) const;

  void pipe(Queue& queue, View remote, Direction direction, HostSide const& host, std::uint64_t effort);
  void stage(Queue& queue, View source, View target);
  void upload_range(Queue& queue, View source, View target, std::span<Piece const> pieces, Piece range);
  /// `source` starts `origin` bytes into what the pieces count from.
  void move_pieces(Queue& queue, View source, View target, std::span<Piece const> pieces, bool pack,
                   std::uint64_t origin = 0);
  void move_table(Queue& queue, View source, View target, std::uint64_t count, std::uint64_t bytes, bool pack);
  void pack_rows(Queue& queue, View source, View target, Rect const& rect);

  std::shared_ptr<Device> device_;
  Tuning tuning_;

  std::mutex mutex_;  ///< over all that follows
  Store pinned_{MemoryKind::pinned, tuning_.ring_bytes};
  Store on_device_{MemoryKind::device, tuning_.packed_bytes};
  std::unique_ptr<Marker> stores_free_;
  std::uint64_t ring_position_ = 0;
  std::vector<Piece> layout_;
  Workers workers_;
};

}  // namespace ferry
