#include "measure/topology/sysfs.hpp"
#include "support/fake_device.hpp"
#include "support/shell.hpp"
#include "tools/bandwidthtest/numbering.hpp"

namespace ferry::test {
namespace {

class Numbering : public Test {
 protected:
  /// Puts it on the bus.
  void plug(std::string const& vendor) { bus.push_back({fmt::format("0000:0{}:00.0", bus.size()), vendor}); }

  /// The same, and a backend sees it.
  void plug_working(std::string const& vendor, DeviceKind kind) {
    plug(vendor);
    auto const device = std::make_shared<FakeDevice>(fmt::format("opencl:{}", seen.size()));
    device->facts.vendor = vendor;
    device->facts.kind = kind;
    device->facts.pci = bus.back().pci;
    seen.push_back(device);
  }

  [[nodiscard]] std::vector<std::string> pick(std::string const& which = "0") const {
    std::vector<std::string> ids;
    for (auto const& device : bandwidthtest::pick_by_number(seen, bus, which)) ids.push_back(device->info().id);
    return ids;
  }

  std::vector<BusGpu> bus;
  Devices seen;
};

TEST_F(Numbering, AnIntegratedGpuCountsOnlyWhileNoCardIsDead) {
  plug_working("Intel", DeviceKind::integrated);
  EXPECT_THAT(pick(), ElementsAre("opencl:0"));
  plug("AMD");
  EXPECT_THAT([&] { return pick(); }, Refuses<NoDevice>("the AMD GPU at 0000:01:00.0"));
  EXPECT_THAT([&] { return pick("all"); }, Refuses<NoDevice>("the AMD GPU"));
}

TEST_F(Numbering, ACpuCountsOnlyOnABusWithoutAGpu) {
  auto const cpu = std::make_shared<FakeDevice>();
  cpu->facts.kind = DeviceKind::cpu;
  seen = {cpu};
  EXPECT_THAT(pick(), SizeIs(1));
  plug("NVIDIA");
  EXPECT_THAT([&] { return pick(); }, Refuses<NoDevice>("the NVIDIA GPU"));
}

TEST_F(Numbering, AnotherVendorsCardDoesNotStandInForNvidias) {
  plug_working("AMD", DeviceKind::gpu);
  plug("Intel");
  EXPECT_THAT(pick(), ElementsAre("opencl:0"));
  plug("NVIDIA");
  EXPECT_THAT([&] { return pick(); }, Refuses<NoDevice>("the NVIDIA GPU"));
}

TEST_F(Numbering, NoOtherDeviceMovesUpToTheNumberOfADeadCard) {
  plug_working("Intel", DeviceKind::integrated);
  plug_working("AMD", DeviceKind::gpu);
  plug_working("NVIDIA", DeviceKind::gpu);
  plug("NVIDIA");
  EXPECT_THAT(pick("all"), ElementsAre("opencl:2"));
  EXPECT_THAT([&] { return pick("1"); }, Refuses<NoDevice>("no device 1"));
}

/// The shell hides every GPU from the backends, but not from the bus. Beside one, the CPU has no number.
using BandwidthTest = Shell;

TEST_F(BandwidthTest, ItsLinesReadBackToTheSameFigures) {
  auto const outcome =
      sh("bandwidthTest --device=opencl:0 --csv memory=pageable -MODE=range --start=3000000 --end=6000000 "
         "--increment=3000000 | tee out.csv");
  EXPECT_THAT(outcome.out, ContainsRegex("\nbandwidthTest-H2D-Paged, Bandwidth = [0-9.]+ GB/s, Time = [0-9.]+ s, Size "
                                         "= 3000000 bytes, NumDevsUsed = 1\n"));
  EXPECT_THAT(outcome.out, EndsWith("Result = PASS\n"));
  auto const results = read_report(folder.path / "out.csv").results;
  ASSERT_EQ(results.size(), 6);
  EXPECT_THAT(outcome.out,
              HasSubstr(fmt::format("D2D, Bandwidth = {:.1f} GB/s", 2 * results[5].gb_per_s().value_or(0))));

  EXPECT_THAT(sh("bandwidthTest --device=opencl:0 --dtoh | tee out.txt").out,
              HasSubstr(" Device to Host Bandwidth, 1 Device(s)\n PINNED Memory Transfers\n"));
  EXPECT_THAT(read_report(folder.path / "out.txt").results, ElementsAre(Field(&Result::bytes, 32'000'000)));
}

TEST_F(BandwidthTest, TheDefaultDeviceIsTheCpuOnlyWhereTheBusHasNoGpu) {
  bool const hides_a_gpu = !sysfs::gpus().empty();
  auto const outcome = sh("bandwidthTest --htod");
  EXPECT_THAT(outcome, hides_a_gpu ? Exits(1, "no backend sees") : Exits(0, "the default device is a CPU"));
  EXPECT_THAT(outcome.out, EndsWith(hides_a_gpu ? "Result = FAIL\n" : "Result = PASS\n"));
}

TEST_F(BandwidthTest, ABadDeviceOrRangeIsAnError) {
  EXPECT_THAT(sh("bandwidthTest --device=7"), Exits(1, sysfs::gpus().empty() ? "no device 7" : "no backend sees"));
  EXPECT_THAT(sh("bandwidthTest --device=-1"), Exits(2, "--device"));
  EXPECT_THAT(sh("bandwidthTest --mode=range --start=9 --end=1 --increment=1"), Exits(2, "above --end"));
  EXPECT_THAT(sh("bandwidthTest --mode=range --start=1"), Exits(2, "needs --start, --end and --increment"));
  EXPECT_THAT(sh("bandwidthTest --mode=fast"), Exits(2, "quick, range, shmoo"));
}

TEST_F(BandwidthTest, AFailedCopyIsNoPass) {
  auto const outcome = sh(with_fault("lose", 2, "clEnqueueWriteBuffer") + "bandwidthTest --device=opencl:0 --htod");
  EXPECT_THAT(outcome, Exits(1));
  EXPECT_THAT(outcome.out, EndsWith("Result = FAIL\n"));
}

class LikeTheSample : public Shell {
 protected:
  static inline std::string const small =
      "bandwidthTest --device=opencl:0 --mode=range --start=9 --end=9 --increment=1 ";
};

TEST_F(LikeTheSample, UnknownAndIdleFlagsAreIgnored) {
  auto const outcome = sh("bandwidthTest --device=opencl:0 --htod=1 --qatest stray -x=3 --start=0 -- ''");
  EXPECT_THAT(outcome, AllOf(Exits(0, "ignoring '--qatest'"), Exits(0, "ignoring '--start=0'")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("Host to Device"), Not(HasSubstr("Device to Host"))));
}

TEST_F(LikeTheSample, AValueAfterASpaceIsNoStrayWord) {
  EXPECT_THAT(sh(small + "--htod --memory pageable").out, HasSubstr("PAGEABLE"));
  EXPECT_THAT(sh(small + "--device opencl:7"), Exits(1, "opencl:7"));
}

TEST_F(LikeTheSample, NoDeviceIsAFailure) {
  auto const outcome = sh("OCL_ICD_VENDORS=$PWD bandwidthTest");
  EXPECT_THAT(outcome, Exits(1, "no device was found"));
  EXPECT_THAT(outcome.out, EndsWith("Result = FAIL\n"));
}

TEST_F(LikeTheSample, TheWriteCombinedNoticeSharesTheHeadingsLine) {
  std::string const line = " Memory Transfers\n Write-Combined Memory Writes are Enabled   Transfer Size (Bytes)\t";
  EXPECT_THAT(sh(small + "--wc --dtod").out, HasSubstr("PINNED" + line));
  EXPECT_THAT(sh(small + "--wc --htod --memory=pageable").out, HasSubstr("PAGEABLE" + line));
  EXPECT_THAT(sh(small + "--dtod").out, HasSubstr("PINNED Memory Transfers\n   Transfer Size"));
}

}  // namespace
}  // namespace ferry::test
