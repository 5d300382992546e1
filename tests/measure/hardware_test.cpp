// Settings, counters and sensors, on made-up trees with the layout that Linux documents.

#include <random>

#include "measure/sysfs_tree.hpp"
#include "measure/topology/background.hpp"
#include "measure/topology/hardware_watch.hpp"
#include "measure/topology/pci_config.hpp"
#include "measure/topology/sensors.hpp"
#include "measure/topology/sysfs_hardware.hpp"

namespace ferry::test {
namespace {

using namespace std::chrono_literals;

/// A PCIe function with power management before its own capability, and AER before ACS.
std::string config_space(unsigned supported, unsigned device_control, unsigned link_control, unsigned acs_control) {
  std::string bytes(4096, '\0');
  auto const set = [&](std::size_t offset, unsigned word) {
    bytes[offset] = static_cast<char>(word % 256);
    bytes[offset + 1] = static_cast<char>(word / 256);
  };
  set(0x00, 0x10DE);
  set(0x06, 0x0010);
  set(0x34, 0x0040);
  set(0x40, 0x6001);
  set(0x60, 0x0010);
  set(0x62, 0x0002);
  set(0x64, supported);
  set(0x68, device_control);
  set(0x70, link_control);
  set(0x100, 0x0001);
  set(0x102, 0x1481);
  set(0x148, 0x000D);
  set(0x14A, 0x0001);
  set(0x14E, acs_control);
  return bytes;
}

class Hardware : public Sysfs {
 protected:
  static constexpr char const* address = "0000:01:00.0";

  [[nodiscard]] HardwareReadings read() const { return sysfs::read_hardware(address, root.path); }
  [[nodiscard]] Sensors sensors() const { return Sensors({.pci = address}, root.path); }

  std::string card = plug({{"0000:00:01.0", {4, 16}, {4, 16}}, gpu(address, {4, 16}, {4, 16})});
  std::string port = card + "../";
};

TEST_F(Hardware, EachFunctionOnThePathGivesItsSettings) {
  root.write(card + "config", config_space(2, 0x2020, 0x0042, 0));
  root.write(port + "config", config_space(0, 0x5000, 0x0040, 0x001D));
  EXPECT_THAT(read().path, ElementsAre(PciFunction{address, 256, 512, 512, true, false},
                                       PciFunction{"0000:00:01.0", 128, 128, 4096, false, true}));
  EXPECT_FALSE(read().needs_root);
}

TEST_F(Hardware, LspciReadsTheSameBytesAlike) {
  if (std::system("command -v lspci >/dev/null") != 0) GTEST_SKIP() << "pciutils is not installed";
  auto const bytes = config_space(2, 0x2020, 0x0042, 0x0004);
  std::string dump = "01:00.0 made up\n";
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i % 16 == 0) dump += fmt::format("{:03x}:", i);
    dump += fmt::format(" {:02x}{}", static_cast<unsigned char>(bytes[i]), i % 16 == 15 ? "\n" : "");
  }
  auto const command = fmt::format("lspci -vv -F {0} >{0}.out 2>&1", root.write("dump", dump).string());
  ASSERT_EQ(std::system(command.c_str()), 0);
  EXPECT_THAT(root.read("dump.out"),
              AllOf(HasSubstr("DevCap:\tMaxPayload 512 bytes"), HasSubstr("MaxPayload 256 bytes, MaxReadReq 512 bytes"),
                    HasSubstr("ASPM L1 Enabled"), ContainsRegex("ACSCtl:.*ReqRedir\\+")));
  root.write(card + "config", bytes);
  EXPECT_THAT(read().path, ElementsAre(PciFunction{address, 256, 512, 512, true, true}));
}

TEST_F(Hardware, OthersThanRootSeeNoSettingsAndAreToldSo) {
  root.write(card + "config", config_space(2, 0x2020, 0, 0).substr(0, 64));
  EXPECT_THAT(read().path, IsEmpty());
  EXPECT_TRUE(read().needs_root);
}

TEST(PciConfig, NoBytesMakeItLoopOrReadBeyondThem) {
  std::vector<std::uint8_t> fallen_off_the_bus(4096, 0xFF);
  EXPECT_EQ(parse_pci_config(fallen_off_the_bus), std::nullopt);
  std::mt19937 engine(1);
  int parsed = 0;
  for (int i = 0; i < 2000; ++i) {
    std::vector<std::uint8_t> bytes(engine() % 600);
    for (auto& byte : bytes) byte = static_cast<std::uint8_t>(engine() % 4 == 0 ? 0x10 : engine());
    parsed += parse_pci_config(bytes) ? 1 : 0;
  }
  EXPECT_GT(parsed, 100);
}

TEST_F(Hardware, AerCountsAddUpOverThePath) {
  EXPECT_THAT(read().errors, IsEmpty());
  root.write(card + "aer_dev_correctable", "RxErr 2\nBadTLP 1\nNonFatalErr 0\nTOTAL_ERR_COR 3\n");
  root.write(port + "aer_dev_correctable", "Receiver Error 4\nBad TLP 0\nTOTAL_ERR_COR 4\n");
  root.write(port + "aer_dev_nonfatal", "UnsupReq 1\nTOTAL_ERR_NONFATAL 1\n");
  root.write(port + "aer_dev_fatal", "MalfTLP 1\nTOTAL_ERR_FATAL 1\n");
  EXPECT_THAT(read().errors, ElementsAre(Pair(ErrorKind::aer_corrected, ErrorCount{7, 7}),
                                         Pair(ErrorKind::aer_uncorrected, ErrorCount{2, 2})));
}

TEST_F(Hardware, AmdgpuGivesReplaysEccAndVbios) {
  root.write(card + "pcie_replay_count", "5\n");
  root.write(card + "ras/umc_err_count", "ue: 1\nce: 12\n");
  root.write(card + "vbios_version", "113-D67301-063\n");
  EXPECT_THAT(read().errors, ElementsAre(Pair(ErrorKind::replays, ErrorCount{5, 5}),
                                         Pair(ErrorKind::ecc_corrected, ErrorCount{12, 12}),
                                         Pair(ErrorKind::ecc_uncorrected, ErrorCount{1, 1})));
  EXPECT_EQ(read().vbios, "113-D67301-063");
}

TEST_F(Hardware, TheIommusModeIsItsGroupsType) {
  EXPECT_EQ(read().iommu, Iommu::off);
  create_directories(root.path / "sys/kernel/iommu_groups/7");
  create_directory_symlink(root.path / "sys/kernel/iommu_groups/7", root.path / card / "iommu_group");
  EXPECT_EQ(read().iommu, std::nullopt);
  for (auto const& [type, mode] :
       {std::pair("identity\n", Iommu::passthrough), {"DMA\n", Iommu::translating}, {"DMA-FQ\n", Iommu::translating}}) {
    root.write("sys/kernel/iommu_groups/7/type", type);
    EXPECT_EQ(read().iommu, mode);
  }
}

TEST_F(Hardware, TheLargestBarIsNoWindowOfVirtualFunctions) {
  std::string const unused = "0x0000000000000000 0x0000000000000000 0x0000000000000000\n";
  root.write(card + "resource",
             "0x00000000fb000000 0x00000000fbffffff 0x0000000000040200\n"
             "0x0000006000000000 0x000000600fffffff 0x000000000014220c\n" +
                 unused + unused + unused + unused + unused +
                 "0x0000007000000000 0x0000007fffffffff 0x000000000014220c\n");
  EXPECT_EQ(read().bar_bytes, 256U << 20U);
}

TEST_F(Hardware, AmdsSensorsComeFromHwmon) {
  EXPECT_THAT(sensors().read(0s), IsEmpty());
  root.write(card + "hwmon/hwmon3/temp1_input", "61000\n");
  root.write(card + "hwmon/hwmon3/power1_average", "255000000\n");
  root.write(card + "hwmon/hwmon3/freq1_input", "1700000000\n");
  root.write(card + "hwmon/hwmon3/freq2_input", "1600000000\n");
  EXPECT_THAT(sensors().read(0s), ElementsAre(Pair(Sensor::temperature, 61), Pair(Sensor::power, 255),
                                              Pair(Sensor::clock, 1700), Pair(Sensor::memory_clock, 1600)));
}

TEST_F(Hardware, IntelsPowerComesFromItsEnergy) {
  root.write(card + "hwmon/hwmon2/energy1_input", "1000000000\n");
  root.write(card + "drm/card1/gt_act_freq_mhz", "2400\n");
  auto intel = sensors();
  EXPECT_THAT(intel.read(10s), ElementsAre(Pair(Sensor::clock, 2400)));
  root.write(card + "hwmon/hwmon2/energy1_input", "1380000000\n");
  EXPECT_THAT(intel.read(12s), Contains(Pair(Sensor::power, 190)));
}

TEST(HardwareWatches, KeepEachCountersFirstValueAndItsLast) {
  HardwareWatch watch;
  watch.update({.errors = {{ErrorKind::replays, {3, 3}}}}, 5s);
  watch.update({.errors = {{ErrorKind::replays, {40, 40}}}}, 6s);
  auto const& unreadable = watch.update({}, 9s);
  EXPECT_THAT(unreadable.errors, ElementsAre(Pair(ErrorKind::replays, ErrorCount{3, 40, true})));
  EXPECT_EQ(unreadable.counted_for, 4s);
}

TEST(HardwareWatches, KeepEachXidOnce) {
  HardwareWatch watch;
  watch.update({.xids = {{79, 48}}}, 5s);
  EXPECT_THAT(watch.update({.xids = {{48, 13}}}, 6s).xids, Optional(ElementsAre(13, 48, 79)));
}

TEST_F(Hardware, AmdgpuTellsItsFreeMemory) {
  EXPECT_EQ(sysfs::free_bytes("0000:01:00.0", root.path), std::nullopt);
  root.write("sys/bus/pci/devices/0000:01:00.0/mem_info_vram_total", "1000\n");
  root.write("sys/bus/pci/devices/0000:01:00.0/mem_info_vram_used", "300\n");
  EXPECT_EQ(sysfs::free_bytes("0000:01:00.0", root.path), 700);
}

TEST_F(Hardware, IdleAndStolenTimeBelongToNoProcess) {
  EXPECT_EQ(machine_cpu_time(root.path), std::nullopt);
  root.write("proc/stat", "cpu  100 50 150 9000 70 0 0 400 0 0\ncpu0 1 1 1 1\n");
  EXPECT_EQ(machine_cpu_time(root.path), 3s);
}

}  // namespace
}  // namespace ferry::test
