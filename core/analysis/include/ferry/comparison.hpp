#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ferry/results.hpp>
#include <ferry/verdict.hpp>

namespace ferry {

/// Runs that repeat one set-up.
struct Side {
  std::span<Report const> runs{};
  std::string device{};  ///< as `--device` reads it; by default every device that has results
  std::string name{};    ///< for people
};

enum class Change { failed, slower, missing, inconclusive, faster, same, added };

std::string_view to_string(Change change);

/// `slower` and `faster` have a ratio beyond the threshold and an interval that leaves out 1. `same` has its whole
/// interval within the threshold. Each is `inconclusive` instead where a change of the machine leaves it in doubt.
struct Estimate {
  Change change = Change::inconclusive;
  std::optional<double> ratio{};  ///< B's time over A's
  std::optional<Interval<double>> interval{};
};

/// How the machine itself differed between the sides.
struct MachineChange {
  YardstickPart part{};
  double ratio = 1;  ///< of that part's time in B over that in A
};

/// One case at one point of its axes, on both sides.
struct Row {
  /// The results in the first run that has them. Each is null where a side has none.
  Result const* a = nullptr;
  Result const* b = nullptr;
  std::string device_a{};
  std::string device_b{};
  Estimate estimate{};
  /// The side's typical time over that of the result above, which is 1 for one run.
  double scale_a = 1;
  double scale_b = 1;
  bool required = false;  ///< it fails if it is missing
  /// Of an inconclusive row: the least slowdown that would have been seen four times in five, as a share of A's time,
  /// and how to see a smaller one.
  std::optional<double> detectable{};
  std::string advice{};
  std::size_t runs_left_out = 0;  ///< of both sides, for lying far from the others
  std::string lane{};  ///< the part of the results that was judged, if not their total; the scales are then its own
  std::size_t runs_skipped = 0;  ///< by B, beside those that measured it
  bool on_host_clock = false;    ///< one result is on its device's clock, and was judged by its host times
  bool unasked = false;          ///< it is missing since B is another tool's run, or was told to measure less
  std::optional<MachineChange> machine_change{};  ///< where that may explain the row's change, or hide one

  [[nodiscard]] bool fails() const;
  /// A measured it, and a run of B that was asked to did not.
  [[nodiscard]] bool skipped_in_b() const;
  /// A measured it, and B should have and did not.
  [[nodiscard]] bool lacking_in_b() const;
  [[nodiscard]] Result const& subject() const { return b != nullptr && (a == nullptr || !b->imported) ? *b : *a; }
};

/// It points into the reports that it was made from.
struct Comparison {
  struct Difference {
    std::string what, a, b;
  };

  Side a{};
  Side b{};
  std::vector<Row> rows{};
  std::vector<Difference> differences{};
  std::vector<std::string> notes{};
  double threshold = 0;
  Verdict of_runs = Verdict::pass;  ///< by how the runs ended, whatever their rows say
  bool different_devices = false;   ///< each device meets one of another model or backend, or one chosen to be another
  std::size_t unselected = 0;       ///< A's figures that have no row, since the user chose other cases
  /// What a side with a burn-in points into: copies of its runs, with a result for each load.
  std::vector<std::shared_ptr<std::vector<Report> const>> own_runs{};

  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] bool has_common_rows() const;
  /// Whether the sides are those of one run of `--against`.
  [[nodiscard]] bool took_turns() const;
};

}  // namespace ferry
