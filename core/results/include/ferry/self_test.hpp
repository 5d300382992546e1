#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ferry/units.hpp>

namespace ferry {

/// How much of a device's memory held every pattern.
struct MemoryTest {
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> free_bytes{};  ///< before the test, of a GPU's own memory
  std::string bounded_by{};                   ///< why it took only a share, if it did
  std::string doubt{};                        ///< why it covered less than it should, if it did
  Seconds held_for{};
  double gb_per_s = 0;  ///< read and written

  bool operator==(MemoryTest const&) const = default;
};

/// What the compute units' own counters show. Only NVIDIA's can be read.
struct CountedPace {
  double per_cycle = 0;  ///< the middle unit's operations
  double clock_mhz = 0;  ///< the middle unit's
  std::uint64_t slowest_unit = 0;
  double slowest_per_cycle = 0;
  double lowest_clock_mhz = 0;

  bool operator==(CountedPace const&) const = default;
};

/// A GPU's arithmetic at its peak, in one type.
struct Pace {
  double gop_per_s = 0;
  std::optional<double> sensed_clock_mhz{};  ///< as the driver gave it meanwhile
  std::vector<std::string> throttling{};     ///< its causes
  std::optional<CountedPace> counted{};
  bool is_lower_bound = false;  ///< the device has a faster instruction

  bool operator==(Pace const&) const = default;
};

/// One type on every compute unit. With neither `skipped` nor `doubt`, all answers were right.
struct TypeTest {
  std::string type{};                    ///< "fp32", "matrix bf16" or "shared memory"
  std::string skipped{};                 ///< why Ferry has no test of it for this device
  std::string doubt{};                   ///< why a test that was due gave no verdict
  std::optional<std::uint64_t> units{};  ///< on which it ran, where the device tells
  std::optional<Pace> pace{};

  bool operator==(TypeTest const&) const = default;
};

/// What the doctor tested of one device's memory and compute units. A test that failed is not here, but among the
/// report's results.
struct SelfTest {
  std::string device{};
  std::optional<MemoryTest> memory{};
  std::vector<TypeTest> units{};

  bool operator==(SelfTest const&) const = default;
};

/// A time in which a run of the doctor made no progress.
struct Freeze {
  std::string device{};  ///< empty between two cases
  std::string during{};
  Seconds length{};

  bool operator==(Freeze const&) const = default;
};

}  // namespace ferry
