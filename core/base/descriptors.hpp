#pragma once

#include <string_view>

namespace ferry {

/// A write would have to wait, even after a moment.
bool is_stalled(int descriptor);
/// Returns errno, or 0.
int write_all(int descriptor, std::string_view text);

}  // namespace ferry
