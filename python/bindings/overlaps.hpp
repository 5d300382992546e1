#pragma once

#include "region.hpp"

namespace ferry::python {

/// The range of memory from an array's lowest byte to its highest.
struct Span {
  explicit Span(Region const& region);

  auto operator<=>(Span const&) const = default;  // NOLINT(modernize-use-nullptr)

  Handle space;  ///< a cl_mem, or 0 for the addresses that the host shares with CUDA
  std::uint64_t start;
  std::uint64_t end;
};

/// Whether their spans do. Arrays with gaps may still have no byte in common.
bool overlap(Region const& a, Region const& b);
/// Whether they have the same elements at the same places.
bool are_the_same(Region const& a, Region const& b);

}  // namespace ferry::python
