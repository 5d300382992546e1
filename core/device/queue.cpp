#include <fmt/format.h>

#include <ferry/error.hpp>
#include <ferry/queue.hpp>

#include "device/copy_rules.hpp"

namespace ferry {
namespace {

void require_apart(View source, View target) {
  if (source.handle == target.handle && source.offset < target.offset + target.size &&
      target.offset < source.offset + source.size) {
    throw UsageError("the source and the target of a copy overlap");
  }
}

}  // namespace

void require_device_end(View source, View target) {
  if (source.on_host() && target.on_host()) throw UsageError("one end of a copy must be device memory");
}

void require_copyable(View source, View target) {
  require_device_end(source, target);
  if (source.size != target.size) {
    throw UsageError(
        fmt::format("can't copy {} bytes into a view of {} bytes; slice the larger one", source.size, target.size));
  }
  require_apart(source, target);
}

void Queue::copy(View source, View target) {
  require_copyable(source, target);
  // Some OpenCL runtimes take a copy of no bytes for an error.
  if (source.size != 0) submit_copy(source, target);
}

void Queue::copy(View source, View target, Rect const& rect) {
  require_device_end(source, target);
  source = source.slice(0, rect.source_extent());
  target = target.slice(0, rect.target_extent());
  require_apart(source, target);
  if (source.size != 0) submit_rect(source, target, rect);
}

void Queue::fill(View target, std::byte value) {
  if (target.on_host()) throw UsageError("a queue fills only device memory");
  if (target.size != 0) submit_fill(target, value);
}

void Queue::launch(Kernel const& kernel, Grid const& grid, std::initializer_list<Argument> arguments) {
  if (grid.block == 0) throw UsageError("a block needs at least one thread");
  if (grid.block > kernel.max_block()) {
    throw Unsupported(
        fmt::format("a block of {} is above the device's limit of {} for this kernel", grid.block, kernel.max_block()));
  }
  constexpr std::uint64_t max_groups = 0x7FFF'FFFF;
  if (grid.groups > max_groups) {
    throw Unsupported(fmt::format("{} groups are above the limit of {}; use a larger block", grid.groups, max_groups));
  }
  if (grid.groups != 0) submit_launch(kernel, grid, arguments);
}

Scope Queue::hold() { throw Unsupported("this device can't hold a queue"); }

Mapping Queue::map(View /*view*/, Access /*access*/) { throw Unsupported("this device can't map its memory"); }

}  // namespace ferry
