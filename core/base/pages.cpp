#include "base/pages.hpp"

#include <cerrno>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <system_error>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/arithmetic.hpp"
#include "base/limits.hpp"
#include "base/memory_policy.hpp"
#include "base/quantity.hpp"
#include "base/settings.hpp"

namespace ferry {
namespace {

thread_local std::optional<PageSize> preferred;

}  // namespace

std::shared_ptr<void> prefer_pages(PageSize size) {
  return {nullptr, [before = std::exchange(preferred, size)](void*) { preferred = before; }};
}

std::shared_ptr<void> prefer_node(std::optional<std::uint64_t> node) {
  if (!node || *node >= MemoryPolicy::most_nodes) return {};
  auto const before = MemoryPolicy::current();
  if (!before || before->mode != MPOL_DEFAULT || !MemoryPolicy::for_node(MPOL_PREFERRED, *node).apply()) return {};
  return {nullptr, [before](void*) { std::ignore = before->apply(); }};
}

std::uint64_t bytes_in_huge_pages() {
  return number_after("/proc/self/smaps_rollup", "AnonHugePages:").value_or(0) * KiB;
}

std::shared_ptr<void> map_pages(std::uint64_t size) {
  void* const address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    auto const cause = std::generic_category().message(errno);
    throw OutOfMemory(fmt::format("the host refused {} of memory: {}", format_rough_size(size), cause));
  }
  if (preferred) madvise(address, size, preferred == PageSize::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return {address, [size](void* pages) { munmap(pages, size); }};
}

void want_huge_pages(std::byte* start, std::uint64_t size) {
  auto const address = reinterpret_cast<std::uintptr_t>(start);
  auto const skipped = round_up(address, page_size()) - address;
  if (size > skipped) madvise(start + skipped, (size - skipped) / page_size() * page_size(), MADV_HUGEPAGE);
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
