#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace ferry {

/// Which NUMA nodes a thread's new pages come from: see set_mempolicy(2). Containers often forbid these calls.
struct MemoryPolicy {
  static constexpr std::uint64_t most_nodes = 1024;

  /// The calling thread's, if it may know.
  static std::optional<MemoryPolicy> current();
  /// `node` is below `most_nodes`.
  static MemoryPolicy for_node(int mode, std::uint64_t node);

  /// Whether the calling thread may take it.
  [[nodiscard]] bool apply() const;

  int mode = 0;
  std::array<std::uint64_t, most_nodes / 64> nodes{};
};

}  // namespace ferry
