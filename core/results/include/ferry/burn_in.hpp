#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <ferry/units.hpp>

namespace ferry {

/// What a burn-in keeps busy.
enum class Load { link, memory, arithmetic };

/// Celsius, watts, and megahertz for the two clocks.
enum class Sensor { temperature, power, clock, memory_clock };

/// One stretch of a burn-in. It starts where the one before it ends.
struct Period {
  /// A load works in rounds of a few milliseconds, and checks each one's data.
  struct Progress {
    std::uint64_t rounds = 0;
    double amount = 0;  ///< bytes, or operations
    Seconds longest_round{};

    bool operator==(Progress const&) const = default;
  };

  Seconds end{};  ///< since the burn-in started
  std::map<Load, Progress> loads{};
  std::map<Sensor, double> sensors{};     ///< means
  std::vector<std::string> throttling{};  ///< its causes
  Seconds rest{};                         ///< in which all loads were idle on purpose, before a step to full load

  bool operator==(Period const&) const = default;
};

/// One device under a long load.
struct BurnIn {
  std::string device{};
  Seconds planned{};
  bool finished = false;
  std::string failure{};                  ///< wrong data or a driver's error, which ends it
  std::map<Load, std::string> skipped{};  ///< with the reason
  std::uint64_t memory_bytes = 0;         ///< of the device, that the load `memory` goes through
  std::vector<Period> periods{};          ///< a few hundred at most: in a long one, each is longer
  std::vector<std::string> types{};       ///< that take turns in the load `arithmetic`, as a TypeTest names them
  std::uint64_t pattern_cycles = 0;       ///< how often the memory went through every kind of pattern
  Seconds retention{};                    ///< for which a part of it kept each bit at each value, untouched
  std::string memory_bounded_by{};        ///< why it took only a share of the memory, if it did
  std::vector<std::string> doubts{};      ///< about the parts of a load that gave no verdict

  bool operator==(BurnIn const&) const = default;
};

}  // namespace ferry
