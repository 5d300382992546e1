#include "base/limits.hpp"

#include "support/folder.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

TEST(Limits, TheTightestAncestorOfAVersion2CgroupCounts) {
  Folder const root;
  root.write("proc/meminfo", "MemTotal: 999999 kB\nMemAvailable: 1000 kB\n");
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(memory_room(root.path).value().bytes, 1'024'000);
  EXPECT_EQ(cpu_quota(root.path), std::nullopt);

  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.current", "3000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 1000\n");
  root.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  EXPECT_EQ(memory_room(root.path).value().bytes, 3000);
  EXPECT_EQ(cpu_quota(root.path), 2.5);
}

TEST(Limits, AContainerSeesOnlyTheTopOfAVersion1Cgroup) {
  Folder const root;
  root.write("proc/self/cgroup", "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(memory_room(root.path).value().bytes, 4000);
  EXPECT_EQ(cpu_quota(root.path), 0.5);
}

TEST(Limits, WhatCannotBeReadIsUnknown) { EXPECT_FALSE(memory_room(Folder().path)); }

}  // namespace
}  // namespace ferry::test
