#pragma once

#include <ferry/device.hpp>

namespace ferry::suites {

/// What is known of a device's memory, and of who else needs it.
struct MemoryState {
  std::optional<std::uint64_t> free_bytes{};
  std::optional<std::uint64_t> host_room{};
  bool has_other_users = false;  ///< a process that computes or draws
};

MemoryState read_memory_state(Device& device);

/// How much of it a test may take.
struct MemoryShare {
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> free_bytes{};
  std::string bounded_by{};  ///< empty if it is all that is free
};

MemoryShare share_of(DeviceInfo const& device, MemoryState const& state);

}  // namespace ferry::suites
