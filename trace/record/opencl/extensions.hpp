#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace ferry::trace {

/// Whether an extension's function of this name may move data.
inline bool names_a_copy(std::string_view name) {
  constexpr auto verbs = std::to_array({"Memcpy", "Copy", "Migrate", "EnqueueRead", "EnqueueWrite"});
  return std::ranges::any_of(verbs, [&](char const* verb) { return name.find(verb) != std::string_view::npos; });
}

}  // namespace ferry::trace
