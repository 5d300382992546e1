#pragma once

#include "base/names.hpp"

namespace ferry {

/// Of a comparison or a diagnosis, from the best to the worst.
enum class Verdict { pass, inconclusive, warn, unknown, fail };
template <>
inline constexpr auto names<Verdict> = std::to_array<std::string_view>({"pass", "inconclusive", "warn", "unknown",
                                                                        "fail"});

}  // namespace ferry
