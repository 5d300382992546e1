// What the doctor makes of its own tests of memory and units.

#include <ferry/files.hpp>
#include <ferry/report.hpp>

#include "analysis/doctoring.hpp"

namespace ferry::test {
namespace {

TypeTest counted_type(std::string const& type, double per_cycle, double clock_mhz) {
  return {.type = type,
          .units = 132,
          .pace = Pace{.gop_per_s = 132 * per_cycle * clock_mhz / 1000,
                       .counted = CountedPace{per_cycle, clock_mhz, 3, per_cycle * 0.995, clock_mhz - 10}}};
}

/// A healthy H200, which a test then changes.
class SelfTested : public Test {
 protected:
  SelfTested() {
    device.name = "NVIDIA H200";
    device.vendor = "NVIDIA";
    device.architecture = "sm_90";
    device.compute_units = 132;
    device.clock_mhz = 1980;
    device.hardware.power_limit_watts = device.hardware.default_power_limit_watts = 700;
    test.memory = {.bytes = 996, .free_bytes = 1000};
    test.units = {counted_type("fp32", 252, 1980), counted_type("matrix bf16", 4087, 1640)};
  }

  Pace& pace(std::size_t type) { return test.units.at(type).pace.value(); }
  CountedPace& counted(std::size_t type) { return pace(type).counted.value(); }
  [[nodiscard]] std::string verdict() const { return judged({report}); }

  Report report = [] {
    auto made = gpu(55, 55, {5, 16}, {5, 16});
    made.self_tests.push_back({"cuda:0"});
    return made;
  }();
  DeviceInfo& device = report.devices[0];
  SelfTest& test = report.self_tests[0];
};

TEST_F(SelfTested, AHealthyGpuPassesAllThreeAndItsFileIsWhole) {
  EXPECT_EQ(verdict(), "pass");
  for (auto const check : {HealthCheck::all_memory, HealthCheck::every_unit, HealthCheck::arithmetic}) {
    EXPECT_EQ(outcome_of(check, report), CheckOutcome::held) << to_string(check);
  }
  report.freezes = {{"cuda:0", "a case", Seconds(2)}};
  device.hardware.xids.emplace();
  Folder const folder;
  folder.write("r.json", render(report, {.format = Format::json}));
  auto const again = read_report(folder.path / "r.json");
  EXPECT_EQ(again.self_tests, report.self_tests);
  EXPECT_EQ(again.freezes, report.freezes);
  EXPECT_EQ(again.devices, report.devices);
}

TEST_F(SelfTested, APassNeedsEachOfTheThree) {
  auto const whole = test;
  std::vector<std::function<void()>> const gaps{[&] { test.memory.reset(); },
                                                [&] { test.memory->doubt = "too little"; },
                                                [&] { test.units.clear(); },
                                                [&] { test.memory->bytes = 900; },
                                                [&] { test.units[1].doubt = "no memory"; },
                                                [&] { test.units[1].units = 131; },
                                                [&] { test.units[0].pace.reset(); }};
  for (auto const& open_gap : gaps) {
    test = whole;
    open_gap();
    EXPECT_EQ(verdict(), "unknown: info not-measured") << &open_gap - gaps.data();
  }
}

TEST_F(SelfTested, AGpuThatNoTableHasIsJudgedByItsArchitectureOrNotAtAll) {
  device.name = "NVIDIA GeForce RTX 4070";
  device.architecture = "sm_89";
  EXPECT_EQ(verdict(), "pass");
  counted(0).clock_mhz = counted(0).lowest_clock_mhz = 800;
  EXPECT_EQ(verdict(), "warn: warn low-clock");
  device.vendor = device.architecture = "";
  counted(0).clock_mhz = counted(0).lowest_clock_mhz = 1980;
  EXPECT_EQ(verdict(), "unknown: info not-measured");
}

TEST_F(SelfTested, ALowClockIsNamed) {
  counted(0).clock_mhz = counted(0).lowest_clock_mhz = 1880;
  EXPECT_EQ(verdict(), "warn: warn low-clock");
  counted(0).clock_mhz = counted(0).lowest_clock_mhz = 690;
  EXPECT_EQ(verdict(), "fail: fail low-clock");
  EXPECT_THAT(said(report), HasSubstr("690 MHz, which is 35% of the 1980"));
  pace(0).throttling = {"the power brake"};
  EXPECT_EQ(verdict(), "fail: fail throttled");
}

TEST_F(SelfTested, ThePowerLimitExcusesOnlyASmallCardsClock) {
  counted(0).clock_mhz = counted(0).lowest_clock_mhz = 1200;
  pace(0).throttling = {"the power limit"};
  EXPECT_EQ(verdict(), "warn: warn low-clock") << "fp32 draws far less than 700 W";
  device.hardware.power_limit_watts = device.hardware.default_power_limit_watts = 350;
  EXPECT_EQ(verdict(), "pass");
  device.hardware.power_limit_watts = 300;
  device.hardware.default_power_limit_watts = 700;
  EXPECT_EQ(verdict(), "warn: warn low-power-limit");
  EXPECT_THAT(said(report), HasSubstr("300 W, where its default is 700"));
}

TEST_F(SelfTested, AMissingUnitIsNamedWhetherOrNotTheDriverCountsIt) {
  for (auto& type : test.units) type.units = 130;
  EXPECT_EQ(verdict(), "fail: fail missing-unit");
  device.compute_units = 130;
  EXPECT_THAT(said(report), HasSubstr("on 130 compute units, where its model has 132"));
  device.compute_units = test.units[0].units = test.units[1].units = 66;
  EXPECT_EQ(verdict(), "fail: fail missing-unit");
}

TEST_F(SelfTested, OneSlowUnitIsToldFromAllOfThem) {
  counted(1).slowest_per_cycle = 0.95 * 4087;
  EXPECT_EQ(verdict(), "fail: fail slow-unit");
  EXPECT_THAT(said(report), HasSubstr("In matrix bf16, compute unit 3 does 95%"));
  counted(1).per_cycle = counted(1).slowest_per_cycle;
  EXPECT_EQ(verdict(), "fail: fail slow-arithmetic");
}

TEST_F(SelfTested, APaceOnlyWarnsBesideAnotherProgramOrOnAChipThatFerryHasNotMet) {
  counted(0).per_cycle = counted(0).slowest_per_cycle = 128;
  test.memory->bounded_by = "another program uses the GPU";
  EXPECT_EQ(verdict(), "warn: warn slow-arithmetic, info partly-tested");
  test.memory->bounded_by.clear();
  device.architecture = "sm_100";
  EXPECT_EQ(verdict(), "warn: warn slow-arithmetic");
}

TEST_F(SelfTested, WithoutCountersTheRateIsHeldAgainstTheSensedClock) {
  device = {.id = "cuda:0", .name = "AMD Instinct MI300X", .vendor = "AMD", .compute_units = 304, .link = device.link};
  test.units = {{.type = "fp32", .pace = Pace{75'000, 2050}}, {.type = "matrix fp8", .skipped = "no kernel"}};
  EXPECT_EQ(verdict(), "pass: info partly-tested");
  pace(0).sensed_clock_mhz = 130;
  EXPECT_EQ(verdict(), "pass: info partly-tested") << "the sensor was read after the load";
  pace(0) = {18'000, 500};
  EXPECT_EQ(verdict(), "warn: warn low-clock, info partly-tested");
  pace(0).sensed_clock_mhz = 2100;
  EXPECT_EQ(verdict(), "warn: warn slow-arithmetic, info partly-tested");
}

TEST_F(SelfTested, WhereAFaultIsStaysInSightBesideTheCasesThatItSpoils) {
  report.results.push_back({.name = "device:copy", .device = "cuda:0", .status = Status::failed, .reason = "wrong"});
  report.results.push_back({.name = "test:memory", .device = "cuda:0", .status = Status::failed, .reason = "bit 3"});
  EXPECT_THAT(diagnose(report).findings, Contains(Field(&Finding::message, EndsWith("bit 3"))));
  EXPECT_EQ(outcome_of(HealthCheck::all_memory, report), CheckOutcome::violated);
}

TEST_F(SelfTested, AFreezeWarnsInOrBetweenCases) {
  for (auto const* id : {"cuda:0", "", "absent"}) {
    report.freezes = {{id, "something", Seconds(2)}};
    EXPECT_EQ(verdict(), "warn: warn stall");
  }
}

TEST_F(SelfTested, AnXidFailsUnlessAProgramMayHaveCausedIt) {
  device.hardware.xids = {13, 79};
  EXPECT_EQ(verdict(), "fail: fail xid, warn xid");
  device.other_processes = 1;
  EXPECT_EQ(verdict(), "fail: fail xid, warn busy, info xid");
}

TEST_F(SelfTested, EachRateThatItRecordsIsJudged) {
  test.memory->gb_per_s = 200;
  EXPECT_EQ(verdict(), "warn: warn slow-memory");
  test.memory->gb_per_s = 4100;
  pace(1).gop_per_s *= 0.3;
  EXPECT_THAT(said(report), HasSubstr("had work for only 30% of the time"));
}

TEST_F(SelfTested, ALittleHeatOnlyWarnsOfALaptop) {
  device.name = "NVIDIA GeForce RTX 4070 Laptop GPU";
  device.architecture = "sm_89";
  pace(1).throttling = {"heat"};
  EXPECT_EQ(verdict(), "warn: warn throttled");
}

TEST_F(SelfTested, ABurnInSaysWhatItLeftOut) {
  Period::Progress const steady{100, 50e9, Seconds(0.015)};
  Period const period{Seconds(1), {{Load::link, steady}, {Load::memory, steady}, {Load::arithmetic, steady}}};
  auto& burn_in = report.burn_ins.emplace_back(BurnIn{"cuda:0", Seconds(1), true});
  burn_in.periods = {period};
  burn_in.types = {"fp32"};
  burn_in.memory_bounded_by = "another program uses the GPU";
  EXPECT_EQ(verdict(), "pass: info partly-tested, info partly-tested, info partly-tested");
  burn_in.doubts = {"in fp16, no kernel"};
  EXPECT_THAT(verdict(), StartsWith("unknown: info not-measured"));
}

TEST_F(SelfTested, ACounterThatCantBeReadIsNotJudged) {
  device.hardware.active_nvlinks = 18;
  EXPECT_THAT(said(report), HasSubstr("NVLinks can't be read"));
  device.hardware.errors[ErrorKind::nvlink] = {.is_lost = true};
  EXPECT_EQ(verdict(), "unknown: info not-measured");
  EXPECT_EQ(outcome_of(HealthCheck::errors, report), CheckOutcome::not_judged);
}

}  // namespace
}  // namespace ferry::test
