#pragma once

#include <ferry/device.hpp>

namespace ferry::suites {

/// What is known of a device's memory, and of who else needs it.
struct MemoryState {
  std::optional<std::uint64_t> free_bytes{};
  std::optional<std::uint64_t> host_room{};
  std::optional<std::uint64_t> other_processes{};  ///< that compute or draw
};

MemoryState read_memory_state(Device& device);

/// Whether another program uses the GPU. The state is from a time when Ferry held no buffers there.
bool has_neighbour(DeviceInfo const& device, MemoryState const& state);

/// How much of it a test may take.
struct MemoryShare {
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> free_bytes{};
  std::string bounded_by{};  ///< empty if it is all that is free
};

MemoryShare share_of(DeviceInfo const& device, MemoryState const& state, bool beside_others);

}  // namespace ferry::suites
