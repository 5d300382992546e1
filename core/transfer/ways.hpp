#pragma once

#include "transfer/staging.hpp"

namespace ferry {

/// How a list of copies crosses the link.
enum class Way {
  driver,            ///< a call for each
  kernel,            ///< kernels copy straight from the sources to the targets
  staged,            ///< threads copy through the ring, and the copy engine moves that
  staged_by_kernel,  ///< the same, but a kernel moves it
};

struct Choice {
  Way way = Way::driver;
  unsigned threads = 1;
  bool through_cache = false;  ///< as in a Crew

  auto operator<=>(Choice const&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Whether the copy is meant to run beside the caller's kernels, which then keep the compute units.
enum class Overlap { no, yes };

/// What may be best for a list that is not empty. The first is what is best on most machines.
std::vector<Choice> choices_for(Staging& staging, CopyList const& list, Overlap overlap);

/// Copies the list by one of those.
Route carry_out(Staging& staging, Queue& queue, CopyList const& list, Choice choice);

/// The driver's call, or where that is slow for being misaligned, a way round that. It takes no staging memory.
Route copy_unstaged(Staging& staging, Queue& queue, View source, View target);

/// Returns false, having done nothing, if the memory can't be had.
bool copy_staged(Staging& staging, Queue& queue, CopyList const& list, Choice choice);

inline bool are_ordinary(Queue& queue, View source, View target) {
  return queue.is_ordinary(source) && queue.is_ordinary(target);
}

inline bool suit_a_kernel(Queue& queue, View source, View target) {
  return are_ordinary(queue, source, target) && queue.kernels_may_copy(source, target);
}

}  // namespace ferry
