#pragma once

#include <string_view>

namespace ferry {

/// Sets the line that goes to standard error if a driver or a kernel crashes the process, which then dies as it would
/// have. Call it first before a driver starts. It leaves alone a signal that already has a handler.
void note_on_crash(std::string_view text);

}  // namespace ferry
