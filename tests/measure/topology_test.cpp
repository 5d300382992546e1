#include <linux/mempolicy.h>

#include "base/memory_policy.hpp"
#include "device/identity.hpp"
#include "measure/sysfs_tree.hpp"
#include "measure/topology/numa.hpp"
#include "measure/topology/observe.hpp"
#include "measure/topology/sysfs.hpp"
#include "results/link.hpp"
#include "support/folder.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

TEST_F(Sysfs, OnlyAnX86ProcessorSaysWhetherThereIsAHypervisor) {
  root.write("proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu avx hypervisor\n");
  EXPECT_EQ(sysfs::is_virtual_machine(root.path), true);
  root.write("proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu avx vmx\n");
  EXPECT_EQ(sysfs::is_virtual_machine(root.path), false);
  root.write("proc/cpuinfo", "processor\t: 0\nFeatures\t: fp asimd\n");
  EXPECT_EQ(sysfs::is_virtual_machine(root.path), std::nullopt);
}

TEST_F(Sysfs, ASwitchsNarrowUplinkSetsThePace) {
  plug({{"0000:00:01.0", {3, 8}, {3, 8}},
        {"0000:01:00.0", {3, 8}, {4, 16}},
        {"0000:02:08.0", {4, 16}, {4, 16}},
        gpu("0000:03:00.0", {4, 16}, {4, 16})});
  auto const found = link("0000:03:00.0");
  EXPECT_EQ(found.speed, (LinkSpeed{3, 8}));
  EXPECT_EQ(found.max, (LinkSpeed{4, 16}));
  EXPECT_THAT(found.hops, Contains(Hop{"0000:01:00.0", {3, 8}, {3, 8}}));
}

TEST_F(Sysfs, ACardsOwnBridgesSayNothingOfTheSlot) {
  plug({{"0000:00:01.0", {4, 8}, {4, 16}},
        {"0000:01:00.0", {4, 8}, {4, 8}, "0x1002"},
        {"0000:02:00.0", {4, 16}, {4, 16}, "0x1002"},
        gpu("0000:03:00.0", {4, 16}, {4, 16}, "0x1002")});
  EXPECT_EQ(link("0000:03:00.0").speed, (LinkSpeed{4, 8}));
  EXPECT_EQ(link("0000:03:00.0").max, (LinkSpeed{4, 8}));
}

TEST_F(Sysfs, ADockIsExternal) {
  auto const folder = plug({{"0000:00:07.0", {1, 4}, {1, 4}},
                            {"0000:01:00.0", {1, 4}, {1, 4}},
                            {"0000:02:01.0", {3, 4}, {3, 4}},
                            gpu("0000:03:00.0", {3, 4}, {4, 16})});
  root.write(folder + "removable", "removable\n");
  EXPECT_TRUE(link("0000:03:00.0").external);
  EXPECT_EQ(link("0000:03:00.0").speed, (LinkSpeed{3, 4}));
}

TEST_F(Sysfs, EachSocketsDeviceHasItsNode) {
  root.write(plug({{"0000:00:01.0", {4, 16}, {4, 16}}, gpu("0000:01:00.0", {4, 16}, {4, 16})}) + "numa_node", "0\n");
  root.write(plug({{"0000:80:01.0", {4, 16}, {4, 16}}, gpu("0000:81:00.0", {4, 16}, {4, 16})}) + "numa_node", "1\n");
  EXPECT_EQ(sysfs::numa_node("0000:01:00.0", root.path), 0);
  EXPECT_EQ(sysfs::numa_node("0000:81:00.0", root.path), 1);
}

TEST_F(Sysfs, AVirtualMachineHasNoBridgesAndNoNode) {
  root.write(plug({gpu("0000:00:06.0", {5, 16}, {5, 16})}) + "numa_node", "-1\n");
  EXPECT_EQ(link("0000:00:06.0").speed, (LinkSpeed{5, 16}));
  EXPECT_EQ(sysfs::numa_node("0000:00:06.0", root.path), std::nullopt);
}

TEST_F(Sysfs, WhatIsMissingOrOddIsUnknown) {
  plug({gpu("0000:00:06.0", {0, 255}, {0, 0})});
  EXPECT_EQ(sysfs::read_link("0000:00:06.0", root.path), std::nullopt);
  EXPECT_EQ(sysfs::read_link("0000:99:00.0", root.path), std::nullopt);
  EXPECT_EQ(sysfs::parse_generation("8 GT/s"), 3);
  EXPECT_EQ(sysfs::parse_generation("7.0 GT/s"), 0);
}

TEST_F(Sysfs, AManagementDisplayIsNoGpu) {
  plug({{"0000:00:02.0", {1, 1}, {1, 1}, "0x1a03", "0x030000"}});
  plug({gpu("0000:00:06.0", {5, 16}, {5, 16})});
  EXPECT_THAT(sysfs::gpus(root.path), ElementsAre(BusGpu{"0000:00:06.0", "NVIDIA"}));
}

TEST(Topology, OneGpuIsRecognisedThroughTwoBackends) {
  DeviceInfo const cuda{.id = "cuda:0", .backend = "cuda", .pci = "0000:01:00.0"};
  EXPECT_TRUE(same_hardware(cuda, {.id = "opencl:1", .backend = "opencl", .pci = cuda.pci}));
  EXPECT_FALSE(same_hardware({.id = "cuda:0", .backend = "cuda"}, {.id = "opencl:0", .backend = "opencl"}));
  std::vector<BusGpu> const bus{{cuda.pci, "NVIDIA"}, {"0000:02:00.0", "AMD"}, {"0000:03:00.0", "NVIDIA"}};
  EXPECT_THAT(unseen_gpus(bus, {cuda, {.name = "AMD Radeon"}}), ElementsAre(bus[2]));
}

TEST(Topology, CeilingsAndLinksAsUsersWriteThem) {
  EXPECT_THAT(ceiling_of(parse_link("Gen4x16")), Optional(DoubleNear(31.5, 0.01)));
  for (auto const* text :
       {"PCIe4.0x16", "PCIe 4.0 x16", "pcie gen 4 x16", "PCI-E 4.0 X16", "PCI Express 4.0 ×16", "4x16"}) {
    EXPECT_EQ(parse_link(text), (LinkSpeed{4, 16})) << text;
  }
  for (auto const* text : {"gen9x3", "PCIe4.5x16", "x16", "gen4"})
    EXPECT_THAT([&] { parse_link(text); }, Refuses("gen4x16"));
}

TEST(Topology, ThePowerLimitOfAnEarlierLoadIsNoThrottling) {
  auto const noted = [](std::vector<std::string> causes, double clock_mhz) {
    DeviceInfo facts{.clock_mhz = 1980};
    note_throttling(std::move(causes), {{Sensor::clock, clock_mhz}}, facts);
    return facts.throttling;
  };
  EXPECT_THAT(noted({"the power limit"}, 600), ElementsAre("the power limit"));
  EXPECT_THAT(noted({"the power limit", "heat"}, 1550), ElementsAre("heat"));
}

TEST_F(Sysfs, TheNumaNodesAreThoseAllowedThatHaveCpus) {
  EXPECT_THAT(numa_nodes(root.path), ElementsAre(0));
  root.write("proc/self/status", "Mems_allowed:\t0000002e\nMems_allowed_list:\t1-3,5\nvoluntary_ctxt_switches:\t9\n");
  for (auto const& [node, cpus] : {std::pair(0, "0-7"), {1, "8"}, {2, ""}, {3, "9-11,20-22"}, {5, "12"}}) {
    root.write(fmt::format("sys/devices/system/node/node{}/cpulist", node), fmt::format("{}\n", cpus));
  }
  EXPECT_THAT(numa_nodes(root.path), ElementsAre(1, 3, 5));

  // Some machines number their sockets' CPUs in turn.
  std::string even = "0";
  for (int cpu = 2; cpu < 256; cpu += 2) even += fmt::format(",{}", cpu);
  root.write("sys/devices/system/node/node1/cpulist", even + '\n');
  EXPECT_THAT(cpus_of_node(1, root.path), SizeIs(128));
}

TEST(Topology, ABindingTakesMemoryFromItsNodeWhileItLasts) {
  auto const before = MemoryPolicy::current();
  if (!before) GTEST_SKIP() << "this process may not ask for its memory policy";
  auto const node = numa_nodes().at(0);
  auto binding = bind_to_node(node);
  auto const during = MemoryPolicy::current().value();
  binding.reset();
  EXPECT_EQ(during.mode, MPOL_BIND);
  EXPECT_EQ(during.nodes, MemoryPolicy::for_node(MPOL_BIND, node).nodes);
  EXPECT_EQ(MemoryPolicy::current().value().mode, before->mode);
}

TEST(Topology, ABindingEndsWithItsScope) {
  cpu_set_t before;
  cpu_set_t after;
  sched_getaffinity(0, sizeof before, &before);
  try_binding(numa_nodes().at(0));
  sched_getaffinity(0, sizeof after, &after);
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
  EXPECT_THAT([] { bind_to_node(4000); }, Refuses<Unsupported>("4000"));
}

}  // namespace
}  // namespace ferry::test
