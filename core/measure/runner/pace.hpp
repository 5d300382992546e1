#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <ferry/run.hpp>

#include "measure/runner/workshop.hpp"

namespace ferry {

/// Decides how many warm-ups, samples and repetitions one result gets.
class Pace {
 public:
  explicit Pace(Sampling const& sampling) : sampling_(sampling) {}

  void begin_repetition();
  /// Whether to run one more warm-up. The first "no" starts the repetition's sampling.
  bool wants_warmup(Instant now);
  /// Whether the repetition has room for this many more samples.
  [[nodiscard]] bool has_room(std::uint64_t samples, Instant now) const;
  void count_sample(Instant ended);
  /// Time that is no part of sampling.
  void overlook(Instant time) { started_ += time; }
  void end_repetition();

  /// `medians` has one value for each ended repetition.
  [[nodiscard]] bool done(std::vector<Nanoseconds> const& medians) const;

 private:
  [[nodiscard]] Nanoseconds slice() const;
  [[nodiscard]] std::uint64_t certain_repetitions() const;
  [[nodiscard]] std::uint64_t share_of(std::uint64_t total) const;

  Sampling sampling_;
  std::uint64_t repetition_ = 0;
  Nanoseconds spent_{};
  Nanoseconds estimate_{};  ///< of one sample's wall time

  bool warm_ = false;
  std::uint64_t warmups_ = 0;
  std::uint64_t samples_ = 0;
  std::uint64_t quota_ = 0;  ///< of samples, where their number is given
  Instant started_{};
  Instant ended_{};
};

}  // namespace ferry
