#pragma once

#include <algorithm>
#include <string_view>

#include <ferry/self_test.hpp>

namespace ferry {

// For TypeTest::type.
inline constexpr std::string_view shared_memory_type = "shared memory";
inline constexpr std::string_view matrix_prefix = "matrix ";

inline bool was_right(TypeTest const& test) { return test.skipped.empty() && test.doubt.empty(); }

/// The most compute units that any of the tests ran on, where the device tells.
inline std::optional<std::uint64_t> units_seen(std::vector<TypeTest> const& tests) {
  return tests.empty() ? std::nullopt : std::ranges::max(tests, {}, &TypeTest::units).units;
}

}  // namespace ferry
