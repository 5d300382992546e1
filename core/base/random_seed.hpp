#pragma once

#include <cstdint>
#include <random>

namespace ferry {

/// Another in each call and process.
inline std::uint64_t random_seed() {
  std::random_device source;
  return std::uint64_t{source()} << 32U | source();
}

}  // namespace ferry
