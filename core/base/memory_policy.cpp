#include "base/memory_policy.hpp"

#include <sys/syscall.h>
#include <unistd.h>

namespace ferry {
namespace {

/// Linux reads one bit fewer than it is told.
constexpr auto mask_bits = MemoryPolicy::most_nodes + 1;

}  // namespace

std::optional<MemoryPolicy> MemoryPolicy::current() {
  MemoryPolicy policy;
  if (syscall(SYS_get_mempolicy, &policy.mode, policy.nodes.data(), mask_bits, nullptr, 0UL) != 0) return std::nullopt;
  return policy;
}

MemoryPolicy MemoryPolicy::for_node(int mode, std::uint64_t node) {
  MemoryPolicy policy{.mode = mode};
  policy.nodes.at(node / 64) = std::uint64_t{1} << (node % 64);
  return policy;
}

bool MemoryPolicy::apply() const { return syscall(SYS_set_mempolicy, mode, nodes.data(), mask_bits) == 0; }

}  // namespace ferry
