#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ferry/case.hpp>

#include "analysis/compare/change.hpp"
#include "results/verdict.hpp"

namespace ferry {

/// Runs that repeat one set-up.
struct Side {
  std::span<Report const> runs{};
  std::string device{};  ///< an id or part of a name; by default every device that has results
  std::string name{};    ///< for people
};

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

  [[nodiscard]] bool fails() const;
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
  Verdict of_runs = Verdict::pass;  ///< by how B's runs ended, whatever their rows say

  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] bool has_common_rows() const;
};

/// `group` knows the defaults of absent axes. Throws UsageError where it is not clear which devices to pair.
Comparison compare(Side const& a, Side const& b, double threshold, Group const& group);

}  // namespace ferry
