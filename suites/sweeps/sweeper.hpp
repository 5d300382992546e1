#pragma once

#include <span>
#include <vector>

#include <ferry/device.hpp>

#include "pattern.hpp"

namespace ferry::suites {

/// Device memory of a multiple of 16 KiB, as a part of a larger whole.
struct Stretch {
  View view;
  std::uint64_t address = 0;  ///< of its start, in that whole
};

enum class Way { up, down };

/// Checks and writes patterns at the speed of the device's memory.
class Sweeper {
 public:
  /// No stretch has more than `most_bytes`.
  Sweeper(Device& device, Queue& queue, std::uint64_t most_bytes);

  /// Queues a check that the stretch holds `old`, and the writing of `next`. Either may be nothing.
  void sweep(Stretch const& stretch, Pattern const& old, Pattern const& next, Way way = Way::up);
  /// Waits for the sweeps so far, and gives the first wrong word that they kept. Throws WrongData if some didn't run.
  [[nodiscard]] std::optional<WrongWord> await();

 private:
  struct Check {
    Stretch stretch;
    Pattern pattern;
  };

  [[nodiscard]] std::optional<WrongWord> first_fault(std::span<Check const> checks) const;

  Queue& queue_;
  Kernel const& kernel_;
  std::uint64_t block_;
  Buffer outcome_;  ///< the faults, and then each group's count of launches
  Buffer host_outcome_;
  std::vector<Check> checks_;  ///< that are on their way
  std::uint32_t groups_ = 0;   ///< that were ever launched. It wraps around, as their counts do
};

/// The same check by the host, of bytes that start at address 0.
std::optional<WrongWord> first_wrong_word(std::span<std::byte const> bytes, Pattern const& pattern);

}  // namespace ferry::suites
