#pragma once

#include <map>
#include <mutex>

#include "base/clock.hpp"
#include "transfer/contest.hpp"

namespace ferry {

/// Copies by the choice that has been fastest for such copies here.
///
/// It moves no bytes of its own. A *trial* is the caller's copy, or a slice of it, done by one choice and timed. So it
/// sees the caller's own memory and load, and costs only what a poor choice loses.
class Tuner {
 public:
  explicit Tuner(ReadClock now) : now_(std::move(now)) {}

  /// The list is not empty.
  Route copy(Staging& staging, Queue& queue, CopyList const& list, Overlap overlap);

  [[nodiscard]] TuningReport report() const;

 private:
  /// Copies of one kind are alike enough to be compared.
  struct Kind {
    bool download;
    bool from_file;
    MemoryKind memory;
    Overlap overlap;
    std::uint64_t rough_size;
    std::uint64_t rough_part_size;
    std::vector<Choice> choices;

    auto operator<=>(Kind const&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  /// What is to be done with the next bytes of a copy.
  struct Turn {
    Choice choice;
    Contest* trial_for = nullptr;
    std::uint64_t most_bytes = Tuning::never;
  };

  static Kind kind_of(CopyList const& list, Overlap overlap, std::vector<Choice> const& choices, std::uint64_t size);
  Turn next_turn(Kind const& kind, std::vector<Choice> const& choices, std::function<bool()> const& may_try);
  Route run_trial(Staging& staging, Queue& queue, CopyList const& list, Turn turn);

  ReadClock now_;
  mutable std::mutex mutex_;  ///< over all that follows
  std::map<Kind, Contest> contests_;
  TuningReport report_;
};

}  // namespace ferry
