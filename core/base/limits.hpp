#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace ferry {

struct MemoryRoom {
  std::uint64_t bytes = 0;
  bool set_by_cgroup = false;
};

/// How much more memory this process can touch without being killed. `root` stands for "/".
std::optional<MemoryRoom> memory_room(std::filesystem::path const& root = "/");

/// The tightest cgroup quota, in CPUs.
std::optional<double> cpu_quota(std::filesystem::path const& root = "/");

/// How many threads can run at once, by the calling thread's affinity and the cgroup quota.
unsigned usable_cpus();

std::uint64_t page_size();

}  // namespace ferry
