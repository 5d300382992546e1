#pragma once

#include <atomic>
#include <vector>

#include "transfer/copy_list.hpp"

namespace ferry {

/// The parts of a download's targets that have no pages yet, as in memory fresh from malloc.
///
/// Threads that fault neighbouring pages in one by one wait for each other's page table. Here each takes a whole
/// table's pages in one call, ahead of the copy.
class NewPages {
 public:
  /// It asks Linux about targets of at least `least_bytes`.
  NewPages(CopyList const& list, std::uint64_t least_bytes);

  [[nodiscard]] bool any() const { return !ranges_.empty(); }
  /// Faults in the next range, if that is due for a copy that has come to `position`. Threads call it at once.
  bool fault_ahead_of(std::uint64_t position);

 private:
  struct Range {
    std::uint64_t position;  ///< in the packed bytes
    std::span<std::byte> pages;
  };

  void add(View target, std::uint64_t position);

  std::vector<Range> ranges_;
  std::atomic<std::size_t> next_ = 0;
};

/// Pageable memory for a download. Throws OutOfMemory.
Buffer untouched_pages(std::uint64_t size);

}  // namespace ferry
