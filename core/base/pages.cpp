#include "base/pages.hpp"

#include <cerrno>
#include <sys/mman.h>
#include <system_error>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/limits.hpp"
#include "base/quantity.hpp"

namespace ferry {

std::shared_ptr<void> map_pages(std::uint64_t size) {
  void* const address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    auto const cause = std::generic_category().message(errno);
    throw OutOfMemory(fmt::format("the host refused {} of memory: {}", format_rough_size(size), cause));
  }
  return {address, [size](void* pages) { munmap(pages, size); }};
}

void require_host_room(std::uint64_t size) {
  if (size < MiB) return;  // reading the limits would cost more than the allocation
  auto const room = memory_room();
  // The reserve is for page tables, samples and the driver's own buffers.
  auto const reserve = size / 64 + 48 * MiB;
  if (!room || (room->bytes > reserve && size <= room->bytes - reserve)) return;
  throw OutOfMemory(fmt::format("{} more of host memory won't fit: {} only {}", format_rough_size(size),
                                room->set_by_cgroup ? "the cgroup's limit leaves" : "the host has",
                                format_rough_size(room->bytes)));
}

}  // namespace ferry
