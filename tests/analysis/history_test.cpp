#include <fmt/ranges.h>

#include <ferry/files.hpp>
#include <ferry/history.hpp>

#include "support/histories.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

/// "step 10.json ×1.2", for each shift of each figure.
std::string shifts_in(NamedRuns const& runs) {
  constexpr auto kinds = std::to_array({"step", "clock", "unconfirmed", "drift"});
  auto const history = history_of(runs);
  std::vector<std::string> parts;
  for (auto const& timeline : history.timelines) {
    for (auto const& shift : timeline.shifts) {
      parts.push_back(fmt::format("{} {} ×{:.1f}", kinds.at(static_cast<std::size_t>(shift.kind)),
                                  history.runs[timeline.points[shift.point].run].file, shift.ratio));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

NamedRuns one_step() { return nights(stretches({{10, 100}, {10, 120}})); }

/// On OpenCL's device clock, with markers in the first ten runs.
NamedRuns across_the_clocks(double before, double after) {
  auto runs = nights(stretches({{10, before}, {10, after}}));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    auto& report = runs[i].second;
    report.devices[0].backend = "opencl";
    report.results[0].clock = Clock::device;
    report.results[0].by_commands = i >= 10;
  }
  return runs;
}

TEST(History, SmallStepsAddUpToADrift) {
  EXPECT_EQ(shifts_in(nights(stretches({{10, 100}, {10, 104.5}, {10, 109}, {10, 114}, {10, 119}}))),
            "drift 0.json ×1.2");
}

TEST(History, TwoFirstRunsAreALevelAndOneIsAnOutlier) {
  EXPECT_EQ(shifts_in(nights(stretches({{2, 100}, {28, 200}}))), "step 2.json ×2.0");
  EXPECT_EQ(shifts_in(nights(stretches({{1, 100}, {28, 200}}))), "");
}

TEST(History, SaysThatCheckingStoppedAtAStep) {
  auto runs = one_step();
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i].second.results[0].verified = i < 10;
  EXPECT_THAT(history_of(runs).timelines.at(0).shifts.at(0).differences,
              ElementsAre(Field(&Comparison::Difference::b, "not verified")));
}

TEST(History, FindsEachOfSeveralSteps) {
  EXPECT_EQ(shifts_in(nights(stretches({{20, 100}}))), "");
  EXPECT_EQ(shifts_in(one_step()), "step 10.json ×1.2");
  EXPECT_EQ(shifts_in(nights(stretches({{20, 100}, {4, 200}, {20, 100}, {9, 70}}))),
            "step 20.json ×2.0, step 24.json ×0.5, step 44.json ×0.7");
  EXPECT_EQ(shifts_in(nights({5, 5, 5, 6, 6, 6})), "step 3.json ×1.2");
}

TEST(History, AStepWithinTheThresholdIsNotReported) {
  auto const runs = nights(stretches({{30, 100}, {30, 103}}));
  EXPECT_EQ(shifts_in(runs), "");
  EXPECT_THAT(history_of(runs, {.threshold = 0.02}).timelines.at(0).shifts, SizeIs(1));
}

TEST(History, OutliersAreNoStepsAndHideNone) {
  EXPECT_EQ(shifts_in(nights(stretches({{1, 900}, {9, 100}, {2, 300}, {9, 100}, {1, 50}, {9, 100}}))), "");
  EXPECT_EQ(shifts_in(nights(stretches({{9, 100}, {1, 900}, {9, 100}, {9, 110}}))), "step 19.json ×1.1");
}

TEST(History, AStepInTheLastRunsAwaitsAThird) {
  EXPECT_EQ(shifts_in(nights(stretches({{20, 100}, {1, 150}}))), "unconfirmed 20.json ×1.5");
  EXPECT_EQ(shifts_in(nights(stretches({{20, 100}, {2, 150}}))), "unconfirmed 20.json ×1.5");
  EXPECT_EQ(shifts_in(nights(stretches({{20, 100}, {3, 150}}))), "step 20.json ×1.5");
}

TEST(History, DriftIsNotAStaircase) {
  auto times = stretches({{25, 100}, {25, 100}});
  for (std::size_t i = 0; i < times.size(); ++i) times[i] *= std::pow(1.3, static_cast<double>(i) / 49);
  EXPECT_EQ(shifts_in(nights(times)), "drift 0.json ×1.3");
  for (auto& time : std::span(times).subspan(25)) time *= 2;
  EXPECT_THAT(shifts_in(nights(times)), HasSubstr("step 25.json ×2.0"));
}

TEST(History, RunsAreInTheOrderOfTheirDates) {
  auto runs = one_step();
  runs[10].first = "-1.json";
  runs[9].second.context.date = "2026-01-11 03:00:00.5+05:30";
  runs[10].second.context.date = "2026-01-10T20:00-0400";
  std::ranges::reverse(runs);
  EXPECT_EQ(shifts_in(runs), "step -1.json ×1.2");
}

TEST(History, RunsWithoutDatesGoByNameOrAreLeftOut) {
  auto runs = one_step();
  runs[3].second.context.date = "01/02/2026";
  EXPECT_THAT(history_of(runs).notes, Contains(HasSubstr("1 run without a date")));
  for (auto& run : runs) run.second.context.date.clear();
  EXPECT_EQ(shifts_in(runs), "step 10.json ×1.2");
}

TEST(History, CopiesOfARunDoNotConfirmIt) {
  auto runs = nights(stretches({{20, 100}, {1, 150}}));
  runs.insert(runs.end(), 3, {"copy.json", runs.back().second});
  EXPECT_EQ(shifts_in(runs), "unconfirmed 20.json ×1.5");
}

TEST(History, HostsAndDevicesHaveTimelinesOfTheirOwn) {
  auto runs = one_step();
  for (auto [file, report] : nights(stretches({{20, 300}}))) {
    report.context.host = "node2";
    report.devices.push_back({.id = "cuda:1", .backend = "cuda", .name = report.devices[0].name});
    report.results.push_back(measured("upload:aligned", 1, 1'000'000));
    report.results.back().device = "cuda:1";
    runs.emplace_back("other-" + file, report);
  }
  EXPECT_THAT(history_of(runs).timelines, SizeIs(3));
  EXPECT_EQ(shifts_in(runs), "step 10.json ×1.2");
}

TEST(History, JobsWithAHostNameEachAreOneMachine) {
  auto runs = one_step();
  for (auto& [file, report] : runs) report.context.host = "runner-" + file;
  EXPECT_EQ(shifts_in(runs), "step 10.json ×1.2");
  EXPECT_THAT(history_of(runs).notes, Contains(HasSubstr("taken for one machine")));
}

TEST(History, FollowsADeviceThatADriverRenumbered) {
  auto runs = one_step();
  for (auto& [file, report] : std::span(runs).subspan(10)) {
    report.devices[0].id = report.results[0].device = "cuda:1";
    report.devices[0].driver = "2.0";
    report.context.labels["iommu"] = "on";
  }
  EXPECT_THAT(history_of(runs).timelines.at(0).shifts.at(0).differences,
              ElementsAre(FieldsAre("label iommu", "none", "on"), FieldsAre("driver", "1.0", "2.0"),
                          FieldsAre("id", "cuda:0", "cuda:1")));
}

TEST(History, ARunBetweenTwoLevelsGoesWithItsLabels) {
  auto runs = nights(stretches({{10, 100}, {1, 110}, {10, 120}}));
  for (auto& run : std::span(runs).subspan(11)) run.second.context.labels["driver"] = "580";
  EXPECT_EQ(shifts_in(runs), "step 11.json ×1.2");
  runs[10].second.context.labels["driver"] = "580";
  EXPECT_EQ(shifts_in(runs), "step 10.json ×1.2");
}

TEST(History, AFailedBurnInIsAFailureEvenInAMergedFile) {
  auto runs = nights({20, 20});
  runs[1].second.burn_ins.push_back({.device = runs[1].second.devices[0].id, .failure = "wrong data"});
  auto const history = history_of({{"all.json", merge(runs)}});
  EXPECT_THAT(history.runs.at(1).report.results, ElementsAre(Ended(Status::failed, "wrong data")));
}

TEST(History, MergedLogsThatNameNoHostStayApart) {
  auto const steady = nights(stretches({{20, 100}}));
  auto const slowed = one_step();
  NamedRuns merged;
  for (std::size_t night = 0; night < steady.size(); ++night) {
    NamedRuns logs{{"n1.txt", steady[night].second}, {"n2.txt", slowed[night].second}};
    for (auto& [file, log] : logs) log.context.host = log.devices[0].host = "";
    merged.emplace_back(steady[night].first, merge(logs));
  }
  EXPECT_THAT(history_of(merged).timelines,
              ElementsAre(AllOf(Field(&Timeline::host, "n1"), Field(&Timeline::shifts, IsEmpty())),
                          AllOf(Field(&Timeline::host, "n2"), Field(&Timeline::shifts, SizeIs(1)))));
}

TEST(History, GpusThatShareAnIdStayApartIfEachIsMeasuredDaily) {
  auto runs = nights(stretches({{20, 100}}));
  for (auto& [file, run] : runs) run.devices[0].uuid = "a";
  auto slowed = one_step();
  for (auto& [file, run] : slowed) run.devices[0].uuid = "b";
  std::ranges::copy(slowed, std::back_inserter(runs));
  EXPECT_THAT(history_of(runs).timelines,
              UnorderedElementsAre(AllOf(Field(&Timeline::device, "a/cuda:0"), Field(&Timeline::shifts, IsEmpty())),
                                   AllOf(Field(&Timeline::device, "b/cuda:0"), Field(&Timeline::shifts, SizeIs(1)))));
  EXPECT_THAT(history_of(runs).timelines, Each(Field(&Timeline::ended, false)));
  runs.pop_back();
  EXPECT_THAT(history_of(runs).timelines, Contains(Field(&Timeline::ended, true)).Times(1));
}

TEST(History, AJobThatGetsAnyGpuIsOneSeries) {
  auto runs = one_step();
  for (std::size_t night = 0; night < runs.size(); ++night)
    runs[night].second.devices[0].uuid = fmt::to_string(night % 3);
  EXPECT_EQ(shifts_in(runs), "step 10.json ×1.2");
}

TEST(History, MergingKeepsAHostWhoseCpusChanged) {
  auto runs = one_step();
  for (std::size_t night = 0; night < runs.size(); ++night) runs[night].second.context.cpus = night < 10 ? 16 : 8;
  EXPECT_EQ(shifts_in({{"all.json", merge(runs)}}), "step all.json ×1.2");
}

TEST(History, FailedAndMissingFiguresAreGapsThatAreNamed) {
  auto runs = one_step();
  runs[10].second.results[0] = troubled(runs[10].second.results[0], Status::failed, "wrong data");
  runs[11].second.results[0].time = Times{};
  runs[19].second.results.clear();
  runs[19].second.complete = false;
  EXPECT_EQ(shifts_in(runs), "step 12.json ×1.2");
  auto const history = history_of(runs);
  EXPECT_THAT(history.runs[10].report.results, ElementsAre(Ended(Status::failed, "wrong data")));
  EXPECT_THAT(history.runs[11].report.results, ElementsAre(Ended(Status::failed, "zero")));
  EXPECT_THAT(history.notes, IsSupersetOf({HasSubstr("lacks 1 figure"), HasSubstr("1 run ended early")}));
}

TEST(History, SaysWhatItCouldNotHaveShown) {
  EXPECT_THAT(history_of(nights({1, 1, 1, 9, 9})).notes, ElementsAre(HasSubstr("fewer than 6 runs: 1 figure")));
  EXPECT_THAT(history_of(nights({5, 9, 6, 8, 4, 9, 7, 5})).notes, ElementsAre(HasSubstr("Too noisy")));
}

TEST(History, ArithmeticGoesByItsRate) {
  auto runs = one_step();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].second.results[0].bytes.reset();
    runs[i].second.results[0].operations = i < 10 ? 1000 : 600;
  }
  EXPECT_EQ(shifts_in(runs), "step 10.json ×2.0");
}

TEST(History, FollowsAFigureThatLostItsDeviceClock) {
  auto runs = one_step();
  for (auto& run : std::span(runs).first(10)) {
    auto& result = run.second.results[0];
    result.host_repetitions = result.repetitions;
    result.clock = Clock::device;
    result.time = Times{.p50 = Nanoseconds(5)};
  }
  EXPECT_EQ(shifts_in(runs), "step 10.json ×1.2");
}

TEST(History, AStepThatTheMarkersExplainIsFerrys) {
  EXPECT_EQ(shifts_in(across_the_clocks(28, 11)), "clock 10.json ×0.4");
  EXPECT_EQ(shifts_in(across_the_clocks(28, 56)), "step 10.json ×2.0");
  EXPECT_EQ(shifts_in(across_the_clocks(1000, 500)), "step 10.json ×0.5");
  EXPECT_THAT(history_of(across_the_clocks(28, 28)).notes, Contains(HasSubstr("Ferry's own clock changed")));
}

}  // namespace
}  // namespace ferry::test
