#pragma once

#include <optional>
#include <span>

#include <ferry/buffer.hpp>

#include "layout.hpp"

namespace ferry::python {

/// Which blocks along the first axis of one array go to which of another.
class Blocks {
 public:
  struct Index {
    std::int64_t length;  ///< of that axis
    /// Each counts from the end if it is negative. Without any, all blocks are taken in order.
    std::optional<std::span<std::int64_t const>> places;
  };

  /// Of several with one target, it keeps the last. Throws UsageError for a place outside its array, and for indices
  /// of two lengths.
  Blocks(Index source, Index target);

  [[nodiscard]] std::vector<std::int64_t> const& sources() const { return sources_; }
  [[nodiscard]] std::vector<std::int64_t> const& targets() const { return targets_; }
  /// Between views of the whole arrays. Nothing unless the blocks lie alike at both ends, without gaps.
  [[nodiscard]] std::optional<std::vector<Piece>> pieces(Layout const& source, Layout const& target) const;

 private:
  void drop_overwritten(std::int64_t target_length);

  std::vector<std::int64_t> sources_;
  std::vector<std::int64_t> targets_;
};

}  // namespace ferry::python
