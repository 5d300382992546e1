#include "measure/topology/numa.hpp"

#include <algorithm>
#include <linux/mempolicy.h>
#include <sched.h>

#include <fmt/ranges.h>

#include <ferry/error.hpp>

#include "base/memory_policy.hpp"
#include "base/quantity.hpp"
#include "base/settings.hpp"
#include "base/strings.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

/// The numbers below `limit` in one of the kernel's lists, such as "0-3,8".
std::vector<std::uint64_t> numbers_in(std::string_view list, std::uint64_t limit) {
  std::vector<std::uint64_t> numbers;
  for (auto const& range : split(list, ',')) {
    auto const ends = split(range, '-');
    auto const last = std::min(parse_digits(ends.back()).value_or(0), limit - 1);
    for (auto number = parse_digits(ends.front()).value_or(limit); number <= last; ++number) numbers.push_back(number);
  }
  return numbers;
}

std::vector<std::uint64_t> allowed_nodes(fs::path const& root) {
  auto const list = word_after(root / "proc/self/status", "Mems_allowed_list:");
  return numbers_in(list.empty() ? "0" : list, MemoryPolicy::most_nodes);
}

/// Empty where the thread may run on none of the node's CPUs.
Scope run_on(std::uint64_t node) {
  cpu_set_t before{};
  if (sched_getaffinity(0, sizeof before, &before) != 0) return {};
  cpu_set_t near{};
  for (auto const cpu : cpus_of_node(node, "/")) {
    if (CPU_ISSET(cpu, &before)) CPU_SET(cpu, &near);
  }
  if (sched_setaffinity(0, sizeof near, &near) != 0) return {};
  return {nullptr, [before](void*) { sched_setaffinity(0, sizeof before, &before); }};
}

/// Empty where that is forbidden. Pages then land on the node of the CPU that touches them first.
Scope take_memory_from(std::uint64_t node) {
  auto const before = MemoryPolicy::current();
  if (!before || !MemoryPolicy::for_node(MPOL_BIND, node).apply()) return {};
  return {nullptr, [before](void*) { std::ignore = before->apply(); }};
}

}  // namespace

std::vector<std::uint64_t> cpus_of_node(std::uint64_t node, fs::path const& root) {
  auto const nodes = root / "sys/devices/system/node";
  std::error_code absent;
  auto const list = fs::exists(nodes, absent) ? first_line(nodes / fmt::format("node{}/cpulist", node))
                                              : fmt::format("0-{}", CPU_SETSIZE);
  return numbers_in(list, CPU_SETSIZE);
}

std::vector<std::uint64_t> numa_nodes(fs::path const& root) {
  auto nodes = allowed_nodes(root);
  std::erase_if(nodes, [&](std::uint64_t node) { return cpus_of_node(node, root).empty(); });
  return nodes;
}

Scope bind_to_node(std::uint64_t node) {
  auto const nodes = allowed_nodes("/");
  if (std::ranges::count(nodes, node) == 0) {
    throw Unsupported(
        fmt::format("there is no NUMA node {} that this process may use, only {}", node, fmt::join(nodes, ", ")));
  }
  auto const cpus = run_on(node);
  auto const memory = take_memory_from(node);
  if (cpus.use_count() == 0 && memory.use_count() == 0) {
    throw Unsupported(fmt::format("this process may not bind to NUMA node {}", node));
  }
  return std::make_shared<std::pair<Scope, Scope>>(cpus, memory);
}

Scope try_binding(std::optional<std::uint64_t> node) {
  try {
    return node ? bind_to_node(*node) : Scope{};
  } catch (Unsupported const&) {
    return {};
  }
}

}  // namespace ferry
