#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <ferry/case.hpp>
#include <ferry/results.hpp>

namespace ferry {

enum class Check { none, last_of_repetition, every_sample };

/// How to measure. Each field is the flag of the same name.
struct Sampling {
  std::optional<Clock> clock{};
  std::optional<std::uint64_t> iterations{};
  std::optional<std::uint64_t> warmup_iterations{};
  double precision = 0.01;
  Seconds max_time{0.5};
  Check check = Check::last_of_repetition;
  std::uint64_t seed = 1;
  bool keep_samples = false;  ///< `--verbose`
  bool bind = false;          ///< the calling thread to a GPU's NUMA node, while it measures
};

/// Measures the selected cases on one device. A case's trouble is in its result; a bad selection throws UsageError.
/// Nothing here can end a driver call that hangs.
std::vector<Result> run(Group const& group, std::shared_ptr<Device> const& device, Selection const& selection = {},
                        Sampling const& sampling = {});

}  // namespace ferry
