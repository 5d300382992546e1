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

}  // namespace

MemoryState read_memory_state(Device& device) {
  auto const& facts = device.info();
  MemoryState state;
  if (auto const room = memory_room()) state.host_room = room->bytes;
  if (facts.kind != DeviceKind::gpu) return state;

  Nvml const nvml(facts);
  // A list without this process is one that a container hides.
  if (auto const computing = nvml.processes().value_or(0); computing != 0) {
    state.other_processes = computing - 1 + nvml.sharing_processes();
  }
  state.free_bytes = device.free_bytes();
  // The other two know only the whole card.
  if (!state.free_bytes && !is_partition(facts)) state.free_bytes = nvml.free_bytes();
  if (!state.free_bytes) state.free_bytes = sysfs::free_bytes(facts.pci);
  return state;
}

bool has_neighbour(DeviceInfo const& device, MemoryState const& state) {
  if (state.other_processes.value_or(0) != 0) return true;
  // A driver takes about 4 MiB for each unit and process. Where no other is listed, more is the calling program's.
  auto const one_process = 256 * MiB + 5 * MiB * device.compute_units.value_or(0);
  auto const own_use = state.other_processes ? 2 * one_process : one_process;
  return state.free_bytes && *state.free_bytes + own_use < device.memory_bytes.value_or(0);
}

MemoryShare share_of(DeviceInfo const& device, MemoryState const& state, bool beside_others) {
  auto const stated = device.memory_bytes.value_or(0);
  if (model_of(device).attachment == Attachment::shared_memory) {
    auto const room = device.kind == DeviceKind::cpu ? 0 : std::min(stated, state.host_room.value_or(0));
    return {std::clamp(room / 4, least_share, guests_share), {}, "it shares the host's memory"};
  }
  if (!state.free_bytes) return {std::min(stated / 4, guests_share), {}, "its free memory can't be read"};

  auto const free = std::min(*state.free_bytes, stated);
  if (beside_others) return {std::min(free / 4, guests_share), free, "another program uses the GPU"};
  // The driver needs a little for its tables.
  return {free - std::min(free, std::max(free / 250, 8 * MiB)), free};
}

}  // namespace ferry::suites
