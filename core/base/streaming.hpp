#pragma once

#include <cstddef>

namespace ferry {

/// memcpy with stores that bypass the cache, in the widest vectors that the CPU has. They are fenced on return.
void streaming_copy(std::byte* target, std::byte const* source, std::size_t size);

}  // namespace ferry
