#pragma once

#include <cstdint>
#include <memory>

namespace ferry {

/// Fresh pageable memory on a page boundary, not yet touched. Throws OutOfMemory.
std::shared_ptr<void> map_pages(std::uint64_t size);

/// Throws OutOfMemory if touching `size` more bytes could get the process killed.
void require_host_room(std::uint64_t size);

}  // namespace ferry
