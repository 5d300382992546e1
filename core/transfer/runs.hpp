#pragma once

#include <optional>

#include <ferry/buffer.hpp>
#include <ferry/strides.hpp>

namespace ferry {

/// The bytes at one end of a copy, as runs of one length, in the order in which they are packed.
struct Runs {
  struct Step {
    std::uint64_t count;
    std::int64_t stride;
  };

  std::uint64_t run_bytes = 0;
  std::vector<Step> steps{};  ///< the innermost first
  std::uint64_t first = 0;    ///< the first run's offset in the view

  static Runs of_rows(std::uint64_t rows, std::uint64_t row_bytes, std::uint64_t pitch);

  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] std::uint64_t bytes() const { return count() * run_bytes; }
  /// From the lowest byte to the highest.
  [[nodiscard]] std::uint64_t extent() const;
  /// Whether each starts where the one before ends.
  [[nodiscard]] bool are_packed() const;
};

/// Both ends have the same number of runs, and the same counts in their steps.
struct MatchedRuns {
  Runs source;
  Runs target;

  [[nodiscard]] std::optional<Rect> as_rect() const;
};

enum class Leader { source, target };

/// The fewest runs, in the order of the leader's memory. Throws UsageError for sizes that overflow.
MatchedRuns runs_of(Strides const& strides, Leader leader);

/// Goes through runs that have at least one step. A *line* is the runs of the innermost step.
class RunCursor {
 public:
  RunCursor(Runs const& runs, std::uint64_t index);

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t left_in_line() const { return steps_.front().count - places_.front(); }

  /// By no more than what is left in the line.
  void advance(std::uint64_t runs) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      auto const stride = static_cast<std::uint64_t>(steps_[i].stride);
      places_[i] += runs;
      offset_ += runs * stride;
      if (places_[i] < steps_[i].count) return;
      offset_ -= places_[i] * stride;
      places_[i] = 0;
      runs = 1;
    }
  }

 private:
  std::span<Runs::Step const> steps_;
  std::vector<std::uint64_t> places_;
  std::uint64_t offset_;  ///< a negative stride wraps round, and so subtracts
};

}  // namespace ferry
