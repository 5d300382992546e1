#include "overlaps.hpp"

namespace ferry::python {

Span::Span(Region const& region)
    : space(region.on_host() || region.device()->is_cuda() ? 0 : region.memory),
      start(region.memory - space + region.offset + static_cast<std::uint64_t>(region.layout.lowest())),
      end(start + region.layout.extent()) {}

bool overlap(Region const& a, Region const& b) {
  Span const one(a);
  Span const other(b);
  return one.space == other.space && one.start < other.end && other.start < one.end;
}

bool are_the_same(Region const& a, Region const& b) {
  return Span(a) == Span(b) && a.device() == b.device() && a.layout == b.layout;
}

}  // namespace ferry::python
