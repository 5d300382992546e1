#pragma once

#include <cstdint>
#include <vector>

#include <ferry/device.hpp>

namespace ferry {

/// The buffers of one batch, which its cases and repetitions share.
class Pool {
 public:
  /// At least `size` bytes, and not much more: some runtimes move a buffer whole. Throws OutOfMemory.
  View take(Device& device, MemoryKind kind, std::uint64_t size);
  void give_back(View view);
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    Device* device;
    Buffer buffer;
    bool in_use;
  };

  void trim_host_memory(std::uint64_t capacity);

  std::vector<Entry> entries_;
};

}  // namespace ferry
