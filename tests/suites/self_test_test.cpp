// Faults that are planted in the kernels' text, under the doctor's own tests.

#include "suites/self_test.hpp"

#include <ferry/doctor.hpp>

#include "base/quantity.hpp"
#include "results/self_test.hpp"
#include "suites/burn_in/loads.hpp"
#include "suites/sweeps/held_memory.hpp"
#include "suites/units/exercise.hpp"
#include "support/changed_device.hpp"
#include "support/every_device.hpp"

namespace ferry::test {
namespace {

Report self_tested(Device& device) {
  return record_report({.named_devices = {device.info().id}}, {}, {}, [&](Recorder& recorder) {
    recorder.edit([&](Report& report) { report.devices.push_back(device.info()); });
    suites::self_test(recorder, device);
  });
}

std::vector<std::string> failures_in(Report const& report) {
  std::vector<std::string> reasons;
  for (auto const& result : report.results) reasons.push_back(result.reason);
  return reasons;
}

/// Beside another process, the doctor takes less memory and only warns of a low pace. So these need the GPU alone.
class WholeDevice : public OnDevice {};
ON_EVERY_DEVICE(WholeDevice);

TEST_P(WholeDevice, AHealthyOneIsRightInAllItsMemoryAndTypes) {
  auto const report = self_tested(*device);
  EXPECT_THAT(failures_in(report), IsEmpty());
  auto const& [id, memory, units] = report.self_tests.at(0);
  ASSERT_TRUE(memory);
  EXPECT_THAT(memory->doubt, IsEmpty());
  EXPECT_GE(memory->bytes, memory->bounded_by.empty() ? memory->free_bytes.value_or(0) / 100 * 99 : 256 * MiB);
  EXPECT_THAT(units, Contains(Field(&TypeTest::type, "int32")));
  // Mesa's multiply-adds may round twice.
  auto const& platform = device->info().platform;
  if (platform == "rusticl" || platform == "Clover") return;
  EXPECT_THAT(units, Each(Field(&TypeTest::doubt, IsEmpty())));
  if (device->info().architecture == "sm_90") {
    // NVIDIA's OpenCL has no fp16 outside the matrix units.
    EXPECT_THAT(units, AllOf(SizeIs(device->supports(Feature::fp16) ? 11 : 10),
                             Each(Field(&TypeTest::units, device->info().compute_units))));
  }
}

TEST_P(WholeDevice, HoldsEveryKindOfPattern) {
  Heartbeat heartbeat;
  suites::HeldMemory memory(*device, *queue, false, heartbeat);
  for (auto const& pass : suites::thorough_passes(1, 5)) {
    memory.take_through(pass, 0, memory.blocks());
    memory.check_on_host();
  }
  EXPECT_EQ(memory.take_through({}, 0, memory.blocks()), memory.bytes());
}

TEST_P(WholeDevice, EachLoadOfABurnInRunsAndChecksItsRounds) {
  Heartbeat heartbeat;
  for (auto const& burner : {suites::make_link_burner(*device), suites::make_arithmetic_burner(*device, heartbeat),
                             suites::make_memory_burner(*device, Seconds(1), false, heartbeat)}) {
    for (std::uint64_t round = 0; round < 3; ++round) EXPECT_GT(burner->burn(round), 0);
    burner->finish();
  }
}

class WholeDeviceWithFault : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    is_hopper = device->info().architecture == "sm_90";
    if (device->info().backend != "opencl" || (!is_hopper && !device->info().platform.starts_with("Portable"))) {
      GTEST_SKIP() << "faults are planted on PoCL, and on Hopper through OpenCL";
    }
    faulty = std::make_shared<ChangedDevice>(device);
    // A CPU has no numbers for its units, so each group is one.
    auto const* const unit =
        is_hopper ? R"(u32 unit; asm("mov.u32 %0, %%smid;" : "=r"(unit)); return unit;)" : "return GROUP;";
    faulty->change("enum { WORDS_IN_MARK",
                   fmt::format("FUNCTION u32 own_unit() {{ {} }}\nenum {{ WORDS_IN_MARK", unit));
  }

  [[nodiscard]] std::string on_unit_7() const { return is_hopper ? "on compute unit 7" : "in team 7"; }

  /// The faults that the exercises of those types find.
  std::vector<std::string> faults_in_units(std::string const& prefix) {
    std::vector<std::string> faults;
    for (auto const& exercise : suites::exercises_for(*faulty)) {
      if (!exercise.type.starts_with(prefix)) continue;
      suites::LoadedWork work(*faulty, *queue, exercise.make(*queue), 1);
      work.launch(2);
      work.fetch();
      queue->finish();
      try {
        work.check();
        faults.emplace_back("none in " + exercise.type);
      } catch (WrongData const& error) {
        faults.emplace_back(error.what());
      }
    }
    return faults;
  }

  void sweep(std::vector<suites::Pass> const& passes) {
    Heartbeat heartbeat;
    suites::HeldMemory(*faulty, *queue, false, heartbeat).take_all_through(passes);
  }

  /// The unit's marks then show that much more time.
  std::vector<Finding> findings_with_delay(char const* where, int percent) {
    faulty->change("u64 team) { leave_mark(marks + (2 * team + 1)", fmt::format(R"(u64 team) {{
                     u64 const start = ((GLOBAL u64 volatile*)marks)[2 * team * WORDS_IN_MARK + 1];
                     u64 now;
                     asm volatile("mov.u64 %0, %%clock64;" : "=l"(now));
                     u64 const end = now + (now - start) * {} / 100;
                     while (({}) && now < end) asm volatile("mov.u64 %0, %%clock64;" : "=l"(now));
                     leave_mark(marks + (2 * team + 1))",
                                                                                percent, where));
    return diagnose(self_tested(*faulty)).findings;
  }

  bool is_hopper = false;
  std::shared_ptr<ChangedDevice> faulty;
};
ON_EVERY_DEVICE(WholeDeviceWithFault);

constexpr char const* a_scalar_result = "Bits const sum = result(a, b, c);";
constexpr char const* a_write = "pairs[turn * BLOCK] = next;";

TEST_P(WholeDeviceWithFault, OneWrongBitInOneResultOfOneUnitIsPlacedInEachType) {
  faulty->change(a_scalar_result,
                 "Bits const sum = result(a, b, c) ^ (own_unit() == 7 && MEMBER == 5 && step == 600 && round == 0);");
  auto const faults = failures_in(self_tested(*faulty));
  EXPECT_THAT(faults, Each(EndsWith(on_unit_7())));
  EXPECT_THAT(faults, IsSupersetOf({HasSubstr("in fp32"), HasSubstr("in int32"), HasSubstr("in fp64")}));
  EXPECT_THAT(faults, SizeIs(device->supports(Feature::fp16) ? 4 : 3));
}

TEST_P(WholeDeviceWithFault, OneWrongBitInOneProductOfOneUnitIsPlacedInEachType) {
  if (!is_hopper) GTEST_SKIP() << "the tests of the matrix case do that with plain arithmetic";
  faulty->change("    u32 folded = 0;",
                 "    u32 folded = 0; *(u32*)&sums[0][0][1] ^= own_unit() == 7 && MEMBER == 5 && round == 1;");
  EXPECT_THAT(faults_in_units("matrix"), AllOf(SizeIs(6), Each(EndsWith("on compute unit 7"))));
}

TEST_P(WholeDeviceWithFault, AnErrorOrANanInAllProductsIsCaught) {
  if (!is_hopper) GTEST_SKIP() << "the tests of the matrix case do that with plain arithmetic";
  faulty->change("    u32 folded = 0;", "    u32 folded = 0; sums[0][0][1] += 100;");
  EXPECT_THAT(faults_in_units("matrix"), AllOf(SizeIs(6), Each(HasSubstr("where the host has"))));
  faulty->change("    u32 folded = 0;", "    u32 folded = 0; sums[0][0][1] = NAN;");
  EXPECT_THAT(faults_in_units("matrix bf16"), ElementsAre(HasSubstr("nan, where the host has")));
}

TEST_P(WholeDeviceWithFault, TheSameErrorOnAllUnitsFailsOnlyWhereTheTestHasRunBefore) {
  faulty->change(a_scalar_result, "Bits const sum = result(a, b, c) ^ (step == 1023);");
  EXPECT_THAT(failures_in(self_tested(*faulty)), Contains("wrong data: in fp32, all units differ alike from the host"));

  faulty->facts.vendor = faulty->facts.platform = "another";
  auto const untried = self_tested(*faulty);
  EXPECT_THAT(failures_in(untried), IsEmpty());
  EXPECT_THAT(untried.self_tests.at(0).units, Contains(Field(&TypeTest::doubt, HasSubstr("may be Ferry's fault"))));

  Heartbeat heartbeat;
  auto const burner = suites::make_arithmetic_burner(*faulty, heartbeat);
  burner->burn(1);
  BurnIn record;
  burner->describe(record);
  EXPECT_THAT(record.doubts, Contains(StartsWith("in fp32, the test has never run")));

  faulty->change(a_scalar_result, "unknown;");
  auto const refused = self_tested(*faulty);
  EXPECT_THAT(failures_in(refused), IsEmpty());
  EXPECT_THAT(refused.self_tests.at(0).memory, Optional(Field(&MemoryTest::doubt, HasSubstr("did not compile"))));
}

TEST_P(WholeDeviceWithFault, ANanIsCaught) {
  faulty->change(a_scalar_result, "Bits const sum = own_unit() == 7 && step == 3 ? ~(Bits)0 : result(a, b, c);");
  EXPECT_THAT(faults_in_units("fp32"), ElementsAre(EndsWith(on_unit_7())));
}

TEST_P(WholeDeviceWithFault, AStuckBitOfSharedMemoryIsPlaced) {
  faulty->change("words[i] = pattern_at(i, BY_ADDRESS, own_seed, flip);",
                 "words[i] = pattern_at(i, BY_ADDRESS, own_seed, flip) | (own_unit() == 7 && i == 512 ? 0x400 : 0);");
  EXPECT_THAT(faults_in_units("shared"), ElementsAre(EndsWith(on_unit_7() + ": bit 2 at address 0x1001")));
}

TEST_P(WholeDeviceWithFault, AStuckBitIsPlacedAtEitherValueAndAnywhere) {
  // The end of what is free moves a little from one try to the next.
  std::uint64_t const far = is_hopper ? device->info().memory_bytes.value() / GiB * GiB - 3 * GiB : 256 * MiB - 16;
  for (auto const address : {std::uint64_t{0}, 90 * MiB, far}) {
    faulty->change(
        a_write,
        fmt::format("pairs[turn * BLOCK] = pair_of(next.x, next.y | (place + 2 * turn * BLOCK == {} ? 0x1000 : 0));",
                    address / 8));
    EXPECT_THAT([&] { sweep(suites::quick_passes(address)); },
                Refuses<WrongData>(fmt::format("at address {:#x}: bit 4 is 1, where 0 was written", address + 9)));
  }
  faulty->change(a_write, "pairs[turn * BLOCK] = pair_of(next.x & ~(u64)(place == 2 && turn == 0), next.y);");
  EXPECT_THAT(failures_in(self_tested(*faulty)), ElementsAre(EndsWith("0x10: bit 0 is 0, where 1 was written")));
}

TEST_P(WholeDeviceWithFault, TwoAddressesThatAliasAreBothNamed) {
  faulty->change("pairs[turn * BLOCK]", "pairs[place == 0x20000 && turn == 0 ? 0x40 - first : turn * BLOCK]");
  EXPECT_THAT(failures_in(self_tested(*faulty)),
              ElementsAre(AnyOf(EndsWith("at address 0x400: it holds what was written to address 0x100000"),
                                EndsWith("at address 0x100000: it holds what was written to address 0x400"))));
}

TEST_P(WholeDeviceWithFault, TwoBlocksThatAliasAreBothNamed) {
  std::optional<View> first;
  faulty->on_buffer = [&](Buffer& buffer) {
    if (buffer.view().size < 32 * MiB) return;
    if (first && first->size != 0) buffer = {std::exchange(*first, {}), std::make_shared<char>()};
    if (!first) first = buffer.view();
  };
  EXPECT_THAT(failures_in(self_tested(*faulty)), ElementsAre(HasSubstr("it holds what was written to address 0x")));
}

TEST_P(WholeDeviceWithFault, ABitThatFadesWhileItRestsFailsABurnIn) {
  std::optional<View> first;
  faulty->on_buffer = [&](Buffer& buffer) {
    if (!first && buffer.view().size >= 32 * MiB) first = buffer.view();
  };
  Heartbeat heartbeat;
  auto const burner = suites::make_memory_burner(*faulty, Seconds(3600), false, heartbeat);
  BurnIn record;
  auto const burn_until = [&](std::uint64_t cycles) {
    for (; record.pattern_cycles < cycles; burner->describe(record)) burner->burn(1);
  };
  burn_until(1);
  queue->fill(first.value().slice(4096, 8), {});
  queue->finish();
  burn_until(2);
  EXPECT_THAT([&] { burner->finish(); }, Refuses<WrongData>("at address 0x1000: its 64 bits are 0x0000"));
}

TEST_P(WholeDeviceWithFault, MemoryThatItRefusesIsNotVouchedFor) {
  std::uint64_t given = 0;
  faulty->on_buffer = [&](Buffer& buffer) {
    if (buffer.view().size >= 2 * MiB && (given += buffer.view().size) > 100 * MiB) throw OutOfMemory("no more");
  };
  EXPECT_THAT(diagnose(self_tested(*faulty)).findings,
              Contains(AllOf(Field(&Finding::not_judged, true),
                             Field(&Finding::message, HasSubstr("of its memory gave no verdict")))));
}

TEST_P(WholeDeviceWithFault, ArithmeticThatIsFivePercentSlowIsNamed) {
  if (!is_hopper) GTEST_SKIP() << "it needs counters of cycles";
  auto const has = [](FindingCode code) { return Contains(Field(&Finding::code, code)); };
  EXPECT_THAT(findings_with_delay("true", 5),
              AllOf(has(FindingCode::slow_arithmetic), Not(has(FindingCode::slow_unit))));
  auto const of_one = findings_with_delay("own_unit() == 7", 5);
  EXPECT_THAT(of_one, Contains(Field(&Finding::message, HasSubstr("compute unit 7 does 95%"))));
  EXPECT_THAT(of_one, Not(has(FindingCode::slow_arithmetic)));
}

TEST(UnitPaces, AreEachUnitsBestOverTheLaunches) {
  auto const team = [](std::uint64_t unit, std::uint64_t cycles) {
    return suites::Marks{{unit, 100, 100}, {unit, 100 + cycles, 100 + cycles / 2}};
  };
  suites::UnitPaces paces;
  paces.add(std::array{team(0, 1000), team(0, 1000), team(1, 500), team(2, 4000)}, 1000);
  paces.add(std::array{team(0, 9000), team(2, 1000)}, 1000);
  EXPECT_EQ(paces.units(), 3);
  EXPECT_EQ(paces.summary(), (CountedPace{2, 2000, 2, 1, 2000}));
}

TEST(MemoryShares, AreAllThatIsFreeOnlyOnAnIdleGpuWithItsOwnMemory) {
  DeviceInfo const card{.name = "NVIDIA H200", .memory_bytes = 140 * GiB};
  auto const idle = suites::share_of(card, {139 * GiB}, false);
  EXPECT_THAT(idle.bytes, AllOf(Gt(139 * GiB / 1000 * 995), Lt(139 * GiB)));
  EXPECT_THAT(idle.bounded_by, IsEmpty());
  EXPECT_LT(suites::share_of(card, {500 * GiB}, false).bytes, 140 * GiB) << "a partition";

  EXPECT_EQ(suites::share_of(card, {139 * GiB}, true).bytes, 4 * GiB);
  EXPECT_EQ(suites::share_of(card, {8 * GiB}, true).bytes, 2 * GiB);
  EXPECT_THAT(suites::share_of(card, {}, false).bounded_by, HasSubstr("can't be read"));
  DeviceInfo const apu{.name = "AMD Radeon 780M (gfx1103)", .memory_bytes = 16 * GiB};
  EXPECT_EQ(suites::share_of(apu, {16 * GiB, 4 * GiB}, false).bytes, GiB);
  EXPECT_EQ(suites::share_of({.kind = DeviceKind::cpu, .memory_bytes = 64 * GiB}, {{}, 64 * GiB}, false).bytes,
            256 * MiB);
}

TEST(MemoryShares, ANeighbourThatAContainerHidesIsKnownByItsMemory) {
  DeviceInfo const card{.compute_units = 132, .memory_bytes = 140 * GiB};
  auto const with_in_use = [&](std::uint64_t mebibytes, std::optional<std::uint64_t> others) {
    return suites::has_neighbour(card, {140 * GiB - mebibytes * MiB, {}, others});
  };
  EXPECT_FALSE(with_in_use(650, {}));
  EXPECT_TRUE(with_in_use(1100, {}));
  EXPECT_FALSE(with_in_use(1100, 0));
  EXPECT_TRUE(with_in_use(650, 1));
  EXPECT_TRUE(with_in_use(9000, 0)) << "the calling program";
}

TEST(MemoryPasses, ChangeEveryBitInEachCycleAndEveryTwentiethKeepsItsOwn) {
  auto const passes = suites::thorough_passes(9, 3);
  for (std::uint64_t place = 0; place < 200; ++place) {
    EXPECT_EQ(passes[0].next.at(place), ~passes[1].next.at(place));
    EXPECT_EQ(passes[10].next.at(place) == passes[9].next.at(place), (place / 2 + 3) % 20 == 0) << place;
  }
}

}  // namespace
}  // namespace ferry::test
