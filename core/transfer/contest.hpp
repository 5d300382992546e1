#pragma once

#include <optional>
#include <vector>

#include "transfer/ways.hpp"

namespace ferry {

/// Finds the fastest of some choices from a few noisy trials of each. They take turns, and those that lag drop out.
class Contest {
 public:
  /// The first is the usual one, which another must clearly beat.
  explicit Contest(std::vector<Choice> const& choices);

  /// None once it is decided.
  [[nodiscard]] std::optional<Choice> next_trial() const;
  void record(Choice choice, std::uint64_t bytes, Nanoseconds time);
  [[nodiscard]] Choice usual() const { return entries_.front().choice; }
  /// The best so far.
  [[nodiscard]] Choice leader() const;
  /// Of all trials, in bytes a nanosecond, or 0.
  [[nodiscard]] double fastest() const { return fastest_; }
  /// What the trials took beyond the fastest of them.
  [[nodiscard]] Nanoseconds time_lost() const;

 private:
  struct Entry {
    Choice choice;
    std::vector<double> rates{};  ///< in ascending order

    [[nodiscard]] double typical() const { return rates.empty() ? 0 : rates[(rates.size() - 1) / 2]; }
  };

  [[nodiscard]] bool is_out(Entry const& entry) const;

  std::vector<Entry> entries_;
  double bytes_ = 0;
  Nanoseconds time_{};
  double fastest_ = 0;
};

}  // namespace ferry
