// Sides that differ in their device, their clock or the work that they count.

#include <ferry/compare.hpp>
#include <ferry/files.hpp>
#include <ferry/report.hpp>

#include "support/matchers.hpp"
#include "support/reports.hpp"

namespace ferry::test {
namespace {

class UnlikeSides : public Test {
 protected:
  static Result copy_taking(double microseconds, Clock clock = Clock::host) {
    constexpr std::uint64_t size = 1U << 24U;
    auto result = measured("device:copy", size / (microseconds * 1000), size);
    result.clock = clock;
    return result;
  }

  static Result by_markers(double microseconds) { return copy_taking(microseconds, Clock::device); }

  static Result by_commands(double microseconds) {
    auto result = by_markers(microseconds);
    result.by_commands = true;
    return result;
  }

  static Result on_both_clocks(double on_device, double on_host) {
    auto result = by_commands(on_device);
    result.host_repetitions = copy_taking(on_host).repetitions;
    return result;
  }

  static Result arithmetic(std::uint64_t operations, double microseconds) {
    auto result = copy_taking(microseconds);
    result.bytes.reset();
    result.operations = operations;
    return result;
  }

  static Report on_opencl(Result result) {
    auto report = report_of({std::move(result)});
    report.devices[0].backend = "opencl";
    return report;
  }

  Comparison judge(Result const& of_a, Result const& of_b) {
    a = {on_opencl(of_a)};
    b = {on_opencl(of_b)};
    return compare({a}, {b});
  }

  Change change(Result const& of_a, Result const& of_b) { return judge(of_a, of_b).rows.at(0).estimate.change; }

  Comparison against_another_gpu(Result const& of_b) {
    a = {report_of({copy_taking(100)})};
    b = {report_of({of_b})};
    b[0].devices[0].name = "Other GPU";
    return compare({a}, {b});
  }

  std::vector<Report> a;
  std::vector<Report> b;
};

TEST_F(UnlikeSides, ASideWithoutADeviceClockMeetsTheOthersHostTime) {
  auto const comparison = judge(on_both_clocks(100, 200), copy_taking(400));
  ASSERT_THAT(comparison.rows, SizeIs(1));
  EXPECT_THAT(comparison.rows[0].estimate.ratio, Optional(DoubleNear(2, 1e-6)));
  EXPECT_EQ(comparison.rows[0].a, a[0].results.data());
  EXPECT_THAT(comparison.notes, Contains(HasSubstr("1 row is compared on the host's clock")));
  EXPECT_THAT(render(comparison), HasSubstr("83.9 GB/s"));

  auto const reversed = judge(copy_taking(200), on_both_clocks(100, 200));
  EXPECT_EQ(reversed.verdict(), Verdict::pass);
  EXPECT_EQ(reversed.rows.at(0).b, b[0].results.data());
  EXPECT_THAT(render(reversed, {Format::json}), HasSubstr(R"("clock": "host")"));
}

TEST_F(UnlikeSides, ARunThatAloneLostItsDeviceClockIsStillJudged) {
  a = {on_opencl(on_both_clocks(100, 110))};
  b = {a[0], on_opencl(copy_taking(500))};
  EXPECT_EQ(compare({a}, {b}).verdict(), Verdict::fail);
}

TEST_F(UnlikeSides, AFailedRunStaysFailedOnTheHostsClock) {
  a = {on_opencl(copy_taking(200))};
  b = {on_opencl(on_both_clocks(100, 200)), on_opencl(troubled(by_commands(1), Status::failed, "wrong data"))};
  EXPECT_EQ(compare({a}, {b}).verdict(), Verdict::fail);
}

TEST_F(UnlikeSides, ARowThatHasNoClockInCommonIsExplained) {
  EXPECT_THAT(judge(by_markers(100), copy_taking(100)).notes, Contains(HasSubstr("no host times")));
}

TEST_F(UnlikeSides, TheMarkersCostHidesNoSlowdown) {
  EXPECT_EQ(change(by_markers(28), by_commands(28)), Change::inconclusive);
  EXPECT_EQ(change(by_markers(28), by_commands(20)), Change::inconclusive);
  EXPECT_EQ(change(by_markers(28), by_commands(56)), Change::slower);
  EXPECT_EQ(change(by_markers(200), by_commands(100)), Change::faster);
  EXPECT_EQ(change(by_markers(2000), by_commands(1983)), Change::same);
  EXPECT_THAT(judge(by_markers(2000), by_commands(1983)).notes, Contains(HasSubstr("between two markers")));
  EXPECT_EQ(change(by_markers(28), by_markers(28)), Change::same);
}

TEST_F(UnlikeSides, TheMarkersCostIsNoSlowdown) {
  EXPECT_EQ(change(by_commands(13), by_markers(28)), Change::inconclusive);
  EXPECT_EQ(change(by_commands(13), by_markers(100)), Change::slower);
}

TEST_F(UnlikeSides, ABaselineOfBothClocksHidesNoSlowdown) {
  a = {on_opencl(by_commands(183)), on_opencl(by_markers(200)), on_opencl(by_markers(200))};
  a.resize(12, a.back());
  b.resize(12, on_opencl(by_commands(200)));
  EXPECT_EQ(compare({a}, {b}).verdict(), Verdict::inconclusive);
}

TEST_F(UnlikeSides, ArithmeticIsJudgedByItsRate) {
  EXPECT_EQ(change(arithmetic(2000, 100), arithmetic(2000, 100)), Change::same);
  EXPECT_EQ(change(arithmetic(2000, 100), arithmetic(1000, 100)), Change::slower);
  EXPECT_EQ(change(arithmetic(2000, 100), arithmetic(4000, 100)), Change::faster);
  EXPECT_THAT(render(judge(arithmetic(2'000'000, 100), arithmetic(4'000'000, 100))), HasSubstr("40.0 GOP/s"));
}

TEST_F(UnlikeSides, FewerOperationsOnTheSameBytesDoNotPass) {
  auto much = copy_taking(100);
  much.operations = 2000;
  auto little = much;
  little.operations = 1000;
  EXPECT_EQ(change(much, little), Change::inconclusive);
}

TEST_F(UnlikeSides, DifferentDevicesAreHeadedByWhatDiffers) {
  auto const comparison = against_another_gpu(copy_taking(200));
  EXPECT_EQ(comparison.verdict(), Verdict::fail);
  EXPECT_THAT(render(comparison, {Format::json}), HasSubstr(R"("verdict": "fail")"));
  EXPECT_THAT(render(comparison, {Format::markdown}),
              AllOf(StartsWith("### Different devices"), HasSubstr("exit code 1"), Not(HasSubstr("**"))));
  EXPECT_THAT(render(comparison, {Format::html}), Not(HasSubstr(R"(class="bad")")));
}

TEST_F(UnlikeSides, AFailureOnAnotherDeviceStaysRed) {
  auto const comparison = against_another_gpu(troubled(copy_taking(1), Status::failed, "wrong data"));
  EXPECT_THAT(render(comparison, {Format::markdown}), HasSubstr("**fail: 1 failed"));
}

TEST_F(UnlikeSides, AGateWhoseGpuWasSwappedIsHeadedByItsFailure) {
  auto const comparison = against_another_gpu(copy_taking(200));
  EXPECT_THAT(render(comparison, {Format::markdown}, b.data()),
              AllOf(StartsWith("### Verdict"), HasSubstr("\n\n**fail: 1 slower"), HasSubstr("on different devices")));
}

TEST_F(UnlikeSides, LabelsDescribeEachSide) {
  a = {report_of({copy_taking(100)})};
  b = a;
  a[0].context.labels = {{"driver", "570"}, {"rack", "7"}};
  b[0].context.labels = {{"driver", "580"}, {"rack", "7"}, {"iommu", "off"}};
  auto const comparison = compare({a}, {b});
  EXPECT_THAT(comparison.differences,
              ElementsAre(FieldsAre("label driver", "570", "580"), FieldsAre("label iommu", "none", "off")));
  EXPECT_THAT(render(comparison), HasSubstr("driver=570, rack=7"));
}

/// A run on each host, at 55 GB/s.
std::vector<Report> runs_on(std::vector<std::string> const& hosts) {
  std::vector<Report> runs;
  runs.reserve(hosts.size());
  for (auto const& host : hosts) runs.emplace_back(report_of({measured("upload:aligned", 55)})).context.host = host;
  return runs;
}

TEST_F(UnlikeSides, AHostThatFellFailsItsFleetAndIsNamed) {
  a = runs_on({"n0", "n1", "n2", "n3"});
  b = a;
  EXPECT_EQ(compare({a}, {b}).verdict(), Verdict::pass);
  b[2].results = {measured("upload:aligned", 5)};
  auto const comparison = compare({a}, {b});
  EXPECT_EQ(comparison.verdict(), Verdict::fail);
  EXPECT_THAT(render(comparison), AllOf(HasSubstr("failed in B: n2\n"), HasSubstr("B (n2/cuda:0 Made-up GPU)")));
}

TEST_F(UnlikeSides, AFleetThatLostAHostLacksItsFigures) {
  a = runs_on({"n0", "n1", "n2"});
  b = runs_on({"n0", "n1"});
  auto const comparison = compare({a}, {b});
  EXPECT_TRUE(comparison.rows.at(2).lacking_in_b());
  EXPECT_THAT(comparison.notes, Contains("Hosts that B lacks: n2"));
  EXPECT_EQ(compare({b}, {a}).verdict(), Verdict::pass);
}

TEST_F(UnlikeSides, AFleetsLastHostStandsForNoOtherExceptInAGate) {
  a = runs_on({"n0", "n1"});
  b = runs_on({"n0"});
  EXPECT_THAT(compare({a}, {b}).notes, Contains("Hosts that B lacks: n1"));
  EXPECT_EQ(compare({a}, {b}, {.guards_code = true}).verdict(), Verdict::pass);
  a = runs_on({"n0", "n0.example.org"});
  EXPECT_EQ(compare({a}, {b}).rows.size(), 1U);
}

TEST_F(UnlikeSides, EachHostNeedsARunOfAThatEndedWell) {
  a = b = runs_on({"n0", "n1"});
  a[1].complete = false;
  auto const comparison = compare({a}, {b});
  EXPECT_EQ(comparison.verdict(), Verdict::inconclusive);
  EXPECT_THAT(comparison.notes, Contains("Hosts with no run in A that ended well: n1"));
  a.push_back(b[1]);
  EXPECT_EQ(compare({a}, {b}).verdict(), Verdict::pass);
}

TEST_F(UnlikeSides, AHostIsItselfWithItsDomain) {
  a = runs_on({"n0", "n1"});
  b = runs_on({"N0", "n1.example.org"});
  EXPECT_THAT(compare({a}, {b}).rows,
              ElementsAre(Field(&Row::device_b, StartsWith("n0/")), Field(&Row::device_b, StartsWith("n1/"))));
}

TEST_F(UnlikeSides, EachHostOfAFleetHasItsOwnDevice) {
  a = b = runs_on({"n0", "n1"});
  a[1].devices[0].driver = "580";
  b[1].devices[0].driver = "590";
  a[0].devices[0].name = "old";
  b[0].devices[0].name = "new";
  auto const comparison = compare({a}, {b});
  EXPECT_FALSE(comparison.different_devices);
  EXPECT_THAT(comparison.differences, Contains(Field(&Comparison::Difference::b, "590")));
}

TEST_F(UnlikeSides, AFigureThatSomeRepeatsLackIsUnguarded) {
  a = b = runs_on({"n0", "n0", "n0"});
  for (auto* runs : {&a, &b}) {
    for (auto& run : *runs) run.results.push_back(measured("download:aligned", 50));
  }
  b.push_back(report_of({measured("another:program", 50)}));
  EXPECT_FALSE(compare({a}, {b}).rows.at(1).lacking_in_b());
  b[0].results.pop_back();
  EXPECT_TRUE(compare({a}, {b}).rows.at(1).lacking_in_b());
}

TEST_F(UnlikeSides, AFigureThatEachRunHasTwiceIsGuardedToo) {
  a = b = runs_on({"n0", "n0", "n0"});
  for (auto& run : a) run.results.insert(run.results.end(), 2, measured("download:aligned", 50));
  EXPECT_EQ(compare({a}, {a}).verdict(), Verdict::pass);
  b[0] = a[0];
  EXPECT_TRUE(compare({a}, {b}).rows.at(1).lacking_in_b());
}

TEST_F(UnlikeSides, ARepeatMayBeSavedInSeveralFiles) {
  a = b = runs_on({"n0", "n0", "n0"});
  for (auto& run : a) {
    run.results.push_back(measured("download:aligned", 50));
    b.emplace_back(run).results = {run.results.back()};
  }
  EXPECT_EQ(compare({a}, {b}).verdict(), Verdict::pass);
  b.pop_back();
  EXPECT_TRUE(compare({a}, {b}).rows.at(1).lacking_in_b());
}

TEST_F(UnlikeSides, MergingHidesNoTrouble) {
  auto runs = runs_on({"n0", "n1"});
  a = {merge({{"0", runs[0]}, {"1", runs[1]}})};
  runs[1].context.trouble = Trouble{"case-failed", "the driver gave up"};
  b = {merge({{"0", runs[0]}, {"1", runs[1]}})};
  auto const comparison = compare({a}, {b});
  EXPECT_EQ(comparison.verdict(), Verdict::fail);
  EXPECT_THAT(comparison.notes, Contains(HasSubstr("the driver gave up")));
}

TEST_F(UnlikeSides, RunsArePooledUnlessHalfOfSeveralHostsAreShared) {
  auto const rows_against = [&](std::vector<std::string> const& hosts) {
    a = runs_on({"n0", "n1", "n2", "n3"});
    b = runs_on(hosts);
    return compare({a}, {b}).rows.size();
  };
  EXPECT_EQ(rows_against({"x"}), 1U);
  EXPECT_EQ(rows_against({"x", "y", "z"}), 1U);
  EXPECT_EQ(rows_against({"n0", "y", "z"}), 1U);
  EXPECT_EQ(rows_against({"n0", "n1", "y", "z"}), 6U);
}

}  // namespace
}  // namespace ferry::test
