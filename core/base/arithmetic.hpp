#pragma once

#include <cstdint>
#include <string>

#include <ferry/error.hpp>

namespace ferry {

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t step) {
  return value / step + (value % step != 0 ? 1 : 0);
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) { return divide_up(value, step) * step; }

/// Throws OutOfMemory for a number of bytes that no machine holds, so that sums of such products can't overflow.
inline std::uint64_t checked_bytes(std::uint64_t count, std::uint64_t each) {
  if (each != 0 && count > (std::uint64_t{1} << 60U) / each) {
    throw OutOfMemory(std::to_string(count) + " times " + std::to_string(each) + " bytes is beyond any memory");
  }
  return count * each;
}

}  // namespace ferry
