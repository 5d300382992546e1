#pragma once

#include <atomic>

#include "base/workers.hpp"
#include "transfer/new_pages.hpp"

namespace ferry {

/// The threads that work on one pipeline.
struct Crew {
  Workers& workers;
  unsigned threads;  ///< the caller's included
  /// The Transfer's pipelines that run now, which share Tuning::most_threads between them.
  std::atomic<unsigned>& running;
  NewPages* new_pages = nullptr;  ///< of a download's target
};

}  // namespace ferry
