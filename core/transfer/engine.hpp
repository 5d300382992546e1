#pragma once

#include <ferry/transfer.hpp>

#include "transfer/staging.hpp"

namespace ferry {

/// The inside of a Transfer, which takes any tuning.
///
/// Each shape of data has a file that chooses the route and carries it out: whole.cpp, pieces.cpp and rows.cpp.
class Transfer::Engine {
 public:
  Engine(std::shared_ptr<Device> device, Tuning const& tuning) : staging_(std::move(device), tuning) {}

  Route copy(Queue& queue, View source, View target);
  Route copy(Queue& queue, View source, View target, std::span<Piece const> pieces);
  Route copy(Queue& queue, View source, View target, Rect const& rect);

 private:
  Staging staging_;
};

}  // namespace ferry
