#pragma once

#include <cstdint>
#include <tuple>
#include <unistd.h>

namespace ferry {

/// Another in each call and process. std::random_device would need a newer C library in the wheel.
inline std::uint64_t random_seed() {
  std::uint64_t seed = 0;
  std::ignore = getentropy(&seed, sizeof seed);
  return seed;
}

}  // namespace ferry
