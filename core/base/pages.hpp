#pragma once

#include <cstdint>

#include <ferry/buffer.hpp>

namespace ferry {

/// Fresh pageable memory on a page boundary, not yet touched. Throws OutOfMemory.
Buffer map_pages(std::uint64_t size);

/// Throws OutOfMemory if touching `size` more bytes could get the process killed.
void require_host_room(std::uint64_t size);

}  // namespace ferry
