#include <cstdint>
#include <cstdlib>

#include "targets.hpp"

/// FERRY_FUZZ names the target.
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  static auto const* const name = std::getenv("FERRY_FUZZ");
  static auto const target = ferry::fuzz::targets().at(name != nullptr ? name : "results");
  target({data, data + size});
  return 0;
}
