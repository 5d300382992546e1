#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include <ferry/queue.hpp>

namespace ferry {

/// The nodes whose memory this process may use, but for those with no CPU: a GPU's own memory can be one.
/// `root` stands for "/".
std::vector<std::uint64_t> numa_nodes(std::filesystem::path const& root = "/");
/// On a kernel without NUMA, the one node has them all.
std::vector<std::uint64_t> cpus_of_node(std::uint64_t node, std::filesystem::path const& root);

/// Until the scope ends, the calling thread and those that it starts take memory from the node, and run on all of its
/// CPUs that they could before. Throws Unsupported if there is no such node, or neither can be done.
Scope bind_to_node(std::uint64_t node);
/// The same, but an unknown node or a refusal gives an empty scope.
Scope try_binding(std::optional<std::uint64_t> node);

}  // namespace ferry
