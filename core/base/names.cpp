#include "base/names.hpp"

#include <fmt/ranges.h>

namespace ferry {

void refuse_choice(std::string_view what, std::string_view text, std::vector<std::string> const& choices) {
  throw UsageError(fmt::format("unknown {} '{}'; choose from {}", what, text, fmt::join(choices, ", ")));
}

std::string_view to_string(MemoryKind kind) { return name_of(kind); }
std::string_view to_string(DeviceKind kind) { return name_of(kind); }
std::string_view to_string(Clock clock) { return name_of(clock); }
std::string_view to_string(Status status) { return name_of(status); }

}  // namespace ferry
