#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <ferry/trial.hpp>

namespace ferry {

/// The finaliser of SplitMix64: neighbouring inputs give unrelated outputs.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xBF58'476D'1CE4'E5B9;
  value = (value ^ (value >> 27U)) * 0x94D0'49BB'1331'11EB;
  return value ^ (value >> 31U);
}

/// The bytes from `position` on of the stream that `seed` names. Any range can be made again, so checks need no copy.
void generate_payload(std::uint64_t seed, std::uint64_t position, std::span<std::byte> bytes);

}  // namespace ferry
