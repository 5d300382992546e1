#pragma once

#include <cstdint>
#include <memory>
#include <optional>

namespace ferry {

/// Fresh pageable memory on a page boundary, not yet touched. Throws OutOfMemory.
std::shared_ptr<void> map_pages(std::uint64_t size);

enum class PageSize { small, huge };

/// Until the scope ends, `map_pages` on this thread asks Linux for such pages, which is free to give others.
std::shared_ptr<void> prefer_pages(PageSize size);
/// Until the scope ends, this thread's new pages come from the NUMA node if it has room. A policy that the program or
/// its user has set stays, and so does the default where Linux refuses.
std::shared_ptr<void> prefer_node(std::optional<std::uint64_t> node);
/// Asks Linux for huge pages in a range that is not yet touched.
void want_huge_pages(std::byte* start, std::uint64_t size);
/// How much of this process's memory lies in transparent huge pages.
std::uint64_t bytes_in_huge_pages();

/// Throws OutOfMemory if touching `size` more bytes could get the process killed.
void require_host_room(std::uint64_t size);

}  // namespace ferry
