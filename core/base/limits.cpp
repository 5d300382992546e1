#include "base/limits.hpp"

#include <algorithm>
#include <fstream>
#include <sched.h>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

#include "base/quantity.hpp"
#include "base/settings.hpp"
#include "base/strings.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

/// The word at `index` of a file, if it is a number. "max" and "-1", which mean no limit, are not.
std::optional<std::uint64_t> number_at(fs::path const& file, int index = 0) {
  std::ifstream in(file);
  std::string word;
  for (int i = 0; i <= index; ++i) in >> word;
  return in ? parse_digits(word) : std::nullopt;
}

/// The process's cgroup and its ancestors, in both versions. In a container only the top ones may exist.
std::vector<fs::path> cgroup_folders(fs::path const& root, std::string const& controller) {
  std::vector<fs::path> folders;
  std::ifstream in(root / "proc/self/cgroup");
  for (std::string line; std::getline(in, line);) {
    auto const fields = split(line, ':');
    if (fields.size() < 3) continue;
    auto const controllers = split(fields[1], ',');
    if (!fields[1].empty() && std::ranges::count(controllers, controller) == 0) continue;

    auto folder = root / "sys/fs/cgroup" / (fields[1].empty() ? "" : controller);
    folders.push_back(folder);
    auto const own = fs::path(line.substr(line.find(':', line.find(':') + 1) + 1)).relative_path();
    for (auto const& step : own) folders.push_back(folder /= step);
  }
  return folders;
}

std::optional<std::uint64_t> room_in(fs::path const& cgroup) {
  bool const version_2 = fs::exists(cgroup / "memory.max");
  auto const limit = number_at(cgroup / (version_2 ? "memory.max" : "memory.limit_in_bytes"));
  if (!limit) return std::nullopt;
  auto used = number_at(cgroup / (version_2 ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
  // The kernel drops cached files before it kills anything.
  for (std::string const key : {"inactive_file", "active_file"}) {
    used -= std::min(used, number_after(cgroup / "memory.stat", version_2 ? key : "total_" + key).value_or(0));
  }
  return *limit - std::min(*limit, used);
}

}  // namespace

std::optional<MemoryRoom> memory_room(fs::path const& root) {
  std::optional<MemoryRoom> room;
  if (auto const kib = number_after(root / "proc/meminfo", "MemAvailable:")) room = {.bytes = *kib * KiB};
  for (auto const& folder : cgroup_folders(root, "memory")) {
    auto const bytes = room_in(folder);
    if (bytes && (!room || *bytes < room->bytes)) room = {.bytes = *bytes, .set_by_cgroup = true};
  }
  return room;
}

std::optional<double> cpu_quota(fs::path const& root) {
  std::optional<double> tightest;
  for (auto const& folder : cgroup_folders(root, "cpu")) {
    bool const version_2 = fs::exists(folder / "cpu.max");
    auto const quota = number_at(folder / (version_2 ? "cpu.max" : "cpu.cfs_quota_us"));
    auto const period = version_2 ? number_at(folder / "cpu.max", 1) : number_at(folder / "cpu.cfs_period_us");
    if (!quota || period.value_or(0) == 0) continue;
    auto const cpus = static_cast<double>(*quota) / static_cast<double>(*period);
    tightest = std::min(cpus, tightest.value_or(cpus));
  }
  return tightest;
}

unsigned usable_cpus() {
  cpu_set_t set;
  double const allowed =
      sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1.0 * std::thread::hardware_concurrency();
  return static_cast<unsigned>(std::max(1.0, std::min(allowed, cpu_quota().value_or(allowed))));
}

std::uint64_t page_size() { return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace ferry
