#pragma once

#include <optional>

#include "results/trace.hpp"

// What can be done at a site, by its language and by who wrote it.

namespace ferry {

struct Remedy {
  std::string name;  ///< as in "NAME would take 5 ms"
  std::string advice;
  Nanoseconds cost_for_each{};  ///< beside the copy itself: Python's
};

/// Whether the line that makes the copy is a library's, so that the user can't change it.
bool is_inside_library(CallSite const& place);
/// For what could only be mended there.
std::string advice_inside_library(CallSite const& place);

/// "CuPy" or "JAX", where that library first copies the data through pinned memory of its own. Or else nothing.
std::string_view staging_library(CopySite const& site, Trace const& trace);
/// Whether Python fetches one number at a time.
bool fetches_scalars(CopySite const& site, Tally const& small_copies);
/// CUDA's driver doesn't wait for one of exactly 2 MiB, a size that many tensors have.
bool has_uploads_that_boost_leaves(CopySite const& site);

Remedy for_large_pageable(CopySite const& site);
Remedy for_staged(CopySite const& site, std::string_view library);
Remedy for_small(CopySite const& site, Tally const& small_copies);

}  // namespace ferry
