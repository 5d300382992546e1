#include "base/names.hpp"

#include <fmt/ranges.h>

#include <ferry/error.hpp>

namespace ferry {

void refuse_choice(std::string_view what, std::string_view text, std::vector<std::string> const& choices) {
  throw UsageError(fmt::format("unknown {} '{}'; choose from {}", what, text, fmt::join(choices, ", ")));
}

}  // namespace ferry
