#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <ferry/queue.hpp>

namespace ferry {

/// The nodes whose memory this process may use.
std::vector<std::uint64_t> numa_nodes();

/// Until the scope ends, the calling thread and those that it starts take memory from the node, and run on all of its
/// CPUs that they could before. Throws Unsupported if there is no such node, or neither can be done.
Scope bind_to_node(std::uint64_t node);
/// The same, but an unknown node or a refusal gives an empty scope.
Scope try_binding(std::optional<std::uint64_t> node);

}  // namespace ferry
