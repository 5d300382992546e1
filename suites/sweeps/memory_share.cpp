#include "memory_share.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "measure/topology/nvml.hpp"
#include "measure/topology/sysfs_hardware.hpp"
#include "results/models.hpp"

namespace ferry::suites {
namespace {

constexpr std::uint64_t least_share = 256 * MiB;
constexpr std::uint64_t guests_share = 4 * GiB;
/// The driver and Ferry itself use less.
constexpr std::uint64_t own_use = 2 * GiB;

}  // namespace

MemoryState read_memory_state(Device& device) {
  auto const& facts = device.info();
  MemoryState state;
  if (auto const room = memory_room()) state.host_room = room->bytes;
  if (facts.kind != DeviceKind::gpu) return state;

  Nvml const nvml(facts);
  state.has_other_users = nvml.processes().value_or(0) > 1 || nvml.drawing_processes().value_or(0) > 0;
  state.free_bytes = device.free_bytes();
  if (!state.free_bytes) state.free_bytes = nvml.free_bytes();
  if (!state.free_bytes) state.free_bytes = sysfs::free_bytes(facts.pci);
  return state;
}

MemoryShare share_of(DeviceInfo const& device, MemoryState const& state) {
  auto const stated = device.memory_bytes.value_or(0);
  if (model_of(device).attachment == Attachment::shared_memory) {
    auto const room = device.kind == DeviceKind::cpu ? 0 : std::min(stated, state.host_room.value_or(0));
    return {std::clamp(room / 4, least_share, guests_share), {}, "it shares the host's memory"};
  }
  if (!state.free_bytes) return {stated / 2, {}, "its free memory can't be read"};

  auto const free = *state.free_bytes;
  if (state.has_other_users || free + own_use < stated) {
    return {std::min(free / 4, guests_share), free, "another program uses the GPU"};
  }
  // The driver needs a little for its tables.
  return {free - std::min(free, std::max(free / 250, 8 * MiB)), free};
}

}  // namespace ferry::suites
