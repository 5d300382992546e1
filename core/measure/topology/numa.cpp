#include "measure/topology/numa.hpp"

#include <algorithm>
#include <hwloc.h>

#include <fmt/ranges.h>

#include <ferry/error.hpp>

namespace ferry {
namespace {

using Bitmap = std::shared_ptr<hwloc_bitmap_s>;

Bitmap new_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

std::shared_ptr<hwloc_topology> load_topology() {
  hwloc_topology_t loaded = nullptr;
  if (hwloc_topology_init(&loaded) != 0) return {};
  std::shared_ptr<hwloc_topology> owner(loaded, hwloc_topology_destroy);
  hwloc_topology_set_flags(loaded, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  return hwloc_topology_load(loaded) == 0 ? owner : nullptr;
}

/// Null where it can't be read.
hwloc_topology_t topology() {
  static auto const loaded = load_topology();
  return loaded.get();
}

}  // namespace

std::vector<std::uint64_t> numa_nodes() {
  std::vector<std::uint64_t> nodes;
  if (topology() == nullptr) return nodes;
  for (hwloc_obj_t node = nullptr;
       (node = hwloc_get_next_obj_by_type(topology(), HWLOC_OBJ_NUMANODE, node)) != nullptr;) {
    nodes.push_back(node->os_index);
  }
  std::ranges::sort(nodes);
  return nodes;
}

Scope bind_to_node(std::uint64_t node) {
  auto const nodes = numa_nodes();
  if (std::ranges::count(nodes, node) == 0) {
    throw Unsupported(
        fmt::format("there is no NUMA node {} that this process may use, only {}", node, fmt::join(nodes, ", ")));
  }
  auto const* const place = hwloc_get_numanode_obj_by_os_index(topology(), static_cast<unsigned>(node));

  auto const old_cpus = new_bitmap();
  auto const cpus = new_bitmap();
  bool const cpus_bound = hwloc_get_cpubind(topology(), old_cpus.get(), HWLOC_CPUBIND_THREAD) == 0 &&
                          hwloc_bitmap_and(cpus.get(), old_cpus.get(), place->cpuset) == 0 &&
                          hwloc_bitmap_iszero(cpus.get()) == 0 &&
                          hwloc_set_cpubind(topology(), cpus.get(), HWLOC_CPUBIND_THREAD) == 0;

  // Containers often forbid this. Pages then land on the node of the CPU that touches them first.
  constexpr int flags = HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET;
  auto const old_nodes = new_bitmap();
  auto old_policy = HWLOC_MEMBIND_DEFAULT;
  bool const memory_bound = hwloc_get_membind(topology(), old_nodes.get(), &old_policy, flags) == 0 &&
                            hwloc_set_membind(topology(), place->nodeset, HWLOC_MEMBIND_BIND, flags) == 0;

  if (!cpus_bound && !memory_bound) throw Unsupported(fmt::format("this process may not bind to NUMA node {}", node));
  return {old_cpus.get(), [=](void*) {
            if (cpus_bound) hwloc_set_cpubind(topology(), old_cpus.get(), HWLOC_CPUBIND_THREAD);
            if (memory_bound) hwloc_set_membind(topology(), old_nodes.get(), old_policy, flags);
          }};
}

Scope try_binding(std::optional<std::uint64_t> node) {
  try {
    return node ? bind_to_node(*node) : Scope{};
  } catch (Unsupported const&) {
    return {};
  }
}

}  // namespace ferry
