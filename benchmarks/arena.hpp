#pragma once

#include <ferry/device.hpp>

namespace ferry::bench {

/// Random bytes, handed out in turn, so that no copy finds its memory in a cache.
class Arena {
 public:
  Arena(Device& device, MemoryKind kind, std::uint64_t size);

  /// `offset` past a page boundary. `size` plus `offset` is at most the arena's size plus a page.
  View next(std::uint64_t size, std::uint64_t offset = 0);

 private:
  Buffer buffer_;
  std::uint64_t position_ = 0;
};

}  // namespace ferry::bench
