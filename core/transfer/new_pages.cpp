#include "transfer/new_pages.hpp"

#include <sys/mman.h>

#include "base/limits.hpp"
#include "base/pages.hpp"
#include "base/quantity.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t table_bytes = 2 * MiB;
/// Enough for each thread to have a range of its own.
constexpr std::uint64_t lead_bytes = 24 * table_bytes;
/// MADV_POPULATE_WRITE, which older headers lack. Before Linux 5.14 it fails, and the copy faults the pages in.
constexpr int populate_for_writing = 23;

std::uint64_t past_boundary(std::byte const* address, std::uint64_t step) {
  return reinterpret_cast<std::uintptr_t>(address) % step;
}

/// By the page in the middle, since an allocator writes its own notes at the ends.
bool is_new(View target) {
  auto* const middle = target.data() + target.size / 2;
  unsigned char state = 0;
  return mincore(middle - past_boundary(middle, page_size()), 1, &state) == 0 && (state & 1U) == 0;
}

}  // namespace

NewPages::NewPages(CopyList const& list, std::uint64_t least_bytes) {
  if (!list.is_download() || list.host_kind() != MemoryKind::pageable) return;
  list.for_each_in(0, list.size(), [&](ViewPair const& pair, std::uint64_t position) {
    if (pair.target.size >= least_bytes && is_new(pair.target)) add(pair.target, position);
  });
}

void NewPages::add(View target, std::uint64_t position) {
  for (std::uint64_t done = 0; done < target.size;) {
    auto* const start = target.data() + done;
    auto const size = std::min(table_bytes - past_boundary(start, table_bytes), target.size - done);
    ranges_.push_back({position + done, {start - past_boundary(start, page_size()), start + size}});
    done += size;
  }
}

bool NewPages::fault_ahead_of(std::uint64_t position) {
  auto index = next_.load();
  do {
    if (index == ranges_.size() || ranges_[index].position > position + lead_bytes) return false;
  } while (!next_.compare_exchange_weak(index, index + 1));

  auto const pages = ranges_[index].pages;
  madvise(pages.data(), pages.size(), populate_for_writing);
  return true;
}

Buffer untouched_pages(std::uint64_t size) {
  require_host_room(size);
  // They fault in faster.
  auto const huge = prefer_pages(PageSize::huge);
  auto const pages = map_pages(size);
  return {host_view(pages.get(), size), pages};
}

}  // namespace ferry
