#pragma once

#include <ferry/transfer.hpp>

#include "base/own_copies.hpp"
#include "transfer/staging.hpp"
#include "transfer/tuner.hpp"

namespace ferry {

/// The inside of a Transfer, which takes any tuning.
///
/// Each shape of data has a file that chooses the route: lists.cpp, pieces.cpp, rows.cpp and strides.cpp.
class Transfer::Engine {
 public:
  Engine(std::shared_ptr<Device> const& device, Tuning const& tuning, ReadClock now = steady_now)
      : uploads_(device, tuning, running_), downloads_(device, tuning, running_), tuner_(std::move(now)) {}

  Route copy(Queue& queue, View source, View target, Sharing sharing = Sharing::shared);
  Route copy(Queue& queue, std::span<ViewPair const> pairs, Sharing sharing = Sharing::shared);
  Route copy(Queue& queue, SourceFile const& file, std::span<FilePart const> parts, Sharing sharing = Sharing::shared);
  Route copy(Queue& queue, View source, View target, std::span<Piece const> pieces, Sharing sharing = Sharing::shared);
  Route copy(Queue& queue, View source, View target, Rect const& rect, Sharing sharing = Sharing::shared);
  Route copy(Queue& queue, View source, View target, Strides const& strides, Sharing sharing = Sharing::shared);

  /// For pageable memory. Returns false, having done nothing, where `copy` would make the driver's call.
  bool try_staging(Queue& queue, View source, View target);

  // These throw UsageError where `copy` would, and queue nothing.
  static void check(Queue const& queue, std::span<ViewPair const> pairs);
  static void check(Queue& queue, SourceFile const& file, std::span<FilePart const> parts);
  static void check(Queue const& queue, View source, View target, std::span<Piece const> pieces);

  [[nodiscard]] TuningReport tuning_report() const { return tuner_.report(); }

 private:
  [[nodiscard]] Tuning const& tuning() const { return uploads_.tuning(); }
  /// Copies inside the device go with the uploads.
  Staging& staging_for(View target) { return target.on_host() ? downloads_ : uploads_; }
  Route copy_list(Queue& queue, CopyList const& list, Sharing sharing);

  std::atomic<unsigned> running_ = 0;
  Staging uploads_;
  Staging downloads_;
  Tuner tuner_;
};

}  // namespace ferry
