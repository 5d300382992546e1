#include <functional>

#include <ferry/compare.hpp>
#include <ferry/files.hpp>
#include <ferry/report.hpp>

#include "analysis/doctoring.hpp"
#include "suites/burn_in/periods.hpp"
#include "suites/burn_in/steps.hpp"

namespace ferry::test {
namespace {

using EachSecond = std::function<void(int second, Period&)>;

/// As the burn-in records it, a second at a time.
Report burnt_in(
    int seconds, EachSecond const& change = [](int, Period&) {}) {
  auto report = gpu(26, 26);
  auto& burn_in = report.burn_ins.emplace_back(BurnIn{"cuda:0", Seconds(seconds), true});
  for (int second = 1; second <= seconds; ++second) {
    Period::Progress const steady{100, 50e9, Seconds(0.015)};
    Period period{Seconds(second),
                  {{Load::link, steady}, {Load::memory, steady}, {Load::arithmetic, steady}},
                  {{Sensor::temperature, 60}}};
    change(second, period);
    suites::append_period(burn_in.periods, period);
  }
  return report;
}

EachSecond frozen_at(int moment, int every = 1'000'000) {
  return [=](int second, Period& period) {
    auto& link = period.loads[Load::link];
    if (second % every == moment) link = {0, 0, Seconds(1)};
    if (second % every == moment + 1) link = {5, 2.5e9, Seconds(2)};
  };
}

TEST(Endurance, ASteadyBurnInPasses) {
  EXPECT_EQ(judged({burnt_in(60)}), "pass");
  EXPECT_EQ(outcome_of(HealthCheck::endurance, burnt_in(60)), CheckOutcome::held);
  EXPECT_EQ(outcome_of(HealthCheck::endurance, gpu(26, 26)), CheckOutcome::not_judged);
}

TEST(Endurance, AComparisonFailsALoadThatGotSlower) {
  std::vector const before{burnt_in(60)};
  std::vector const after{burnt_in(60, [](int, Period& period) { period.loads[Load::memory].amount /= 2; })};
  std::vector<std::string> slower;
  auto const comparison = compare({before}, {after});
  for (auto const& row : comparison.rows) {
    if (row.fails()) slower.push_back(row.b->name);
  }
  EXPECT_THAT(slower, ElementsAre("burn-in:memory"));
}

TEST(Endurance, RestsBeforeStepsAreNeitherADeclineNorHideOne) {
  auto const stepping = [](int seconds, double later_pace) {
    suites::Steps const steps{Seconds(seconds)};
    return judged({burnt_in(seconds, [&](int second, Period& period) {
      period.rest = steps.rest_until(Seconds(second)) - steps.rest_until(Seconds(second - 1));
      for (auto& [load, progress] : period.loads)
        progress.amount *= (1 - period.rest.count()) * (second > seconds / 2 ? later_pace : 1);
    })});
  };
  for (int const seconds : {20, 250, 600, 7200}) {
    EXPECT_EQ(stepping(seconds, 1), "pass") << seconds;
    EXPECT_THAT(stepping(seconds, 0.8), StartsWith("warn: warn decline")) << seconds;
  }
}

TEST(Endurance, StepsComeInTheFirstSecondsAndThenTakeUnderAHundredthOfTheTime) {
  suites::Steps const steps{Seconds(3600)};
  EXPECT_EQ(steps.end_of_rest(Seconds(0.1)), Seconds(0.1));
  EXPECT_DOUBLE_EQ(steps.end_of_rest(Seconds(240.4)).count(), 240.6);
  EXPECT_EQ(steps.rest_until(Seconds(5)), steps.rest_until(Seconds(200)));
  EXPECT_THAT(steps.rest_until(Seconds(3600)).count(), AllOf(Gt(20), Lt(36)));
  EXPECT_EQ(suites::Steps(Seconds(1)).rest_until(Seconds(1)), Seconds(0));
}

TEST(Endurance, AFreezeOfTwoSecondsShowsAmongLongRoundsToo) {
  auto const report = burnt_in(60, [](int second, Period& period) {
    period.loads[Load::memory] = {2, 50e9, Seconds(second == 30 ? 2.5 : 0.5)};
  });
  EXPECT_EQ(judged({report}), "warn: warn stall");
}

TEST(Endurance, ALoadWithoutARoundIsNoPass) {
  auto const report = burnt_in(60, [](int, Period& period) { period.loads.erase(Load::memory); });
  EXPECT_EQ(judged({report}), "unknown: info not-measured");
}

TEST(Endurance, OneFreezeIsAStallAndNoDeclineHoweverLongTheRun) {
  for (int const seconds : {8, 600, 36'000}) {
    auto const report = burnt_in(seconds, frozen_at(5));
    EXPECT_EQ(judged({report}), "warn: warn stall") << seconds;
    EXPECT_THAT(said(report), AllOf(HasSubstr("stood still for 2 s"), Not(HasSubstr("times"))));
  }
}

TEST(Endurance, StallsThatAreInEveryPeriodDoNotBecomeTheNorm) {
  EXPECT_EQ(judged({burnt_in(36'000, frozen_at(5, 60))}), "warn: warn stall");
}

TEST(Endurance, ARateThatFallsIsADeclineEvenIfItRecovers) {
  auto const falling = [](int from, int to, double share) {
    return burnt_in(600, [=](int second, Period& period) {
      if (second > from && second <= to) period.loads[Load::link].amount *= share;
    });
  };
  EXPECT_EQ(judged({falling(300, 600, 0.9)}), "pass");
  EXPECT_EQ(judged({falling(576, 600, 0.3)}), "warn: warn decline");
  EXPECT_THAT(said(falling(300, 600, 0.7)), AllOf(HasSubstr("fell from 50.0 to 35.0 GB/s"), Not(HasSubstr("recover"))));
  EXPECT_THAT(said(falling(200, 350, 0.7)), HasSubstr("and recovered"));
  EXPECT_EQ(judged({falling(560, 600, 0.5)}), "warn: warn decline");
}

TEST(Endurance, OnlyThePowerLimitIsUsualUnderAFullLoad) {
  auto const throttled = [](char const* cause) {
    return burnt_in(100, [=](int second, Period& period) {
      if (second > 75) period.throttling = {cause};
    });
  };
  EXPECT_EQ(judged({throttled("the power limit")}), "pass: info throttled");
  EXPECT_EQ(judged({throttled("heat")}), "warn: warn throttled");
  EXPECT_THAT(said(throttled("heat")), HasSubstr("heat in 25%"));
}

TEST(Endurance, OneThatWasStoppedGivesItsVerdictSoFarAndNeverPasses) {
  auto const stopped = [](Report report) {
    report.complete = false;
    report.burn_ins[0].finished = false;
    report.burn_ins[0].planned = Seconds(600);
    return report;
  };
  EXPECT_EQ(judged({stopped(burnt_in(20))}), "unknown: info cut-short");
  EXPECT_THAT(render(diagnose(stopped(burnt_in(20)))), AllOf(HasSubstr("20 s of 10 min"), HasSubstr("So far: pass")));
  EXPECT_THAT(render(diagnose(stopped(burnt_in(20, frozen_at(5))))), HasSubstr("So far: warn"));
  auto failed = stopped(burnt_in(20));
  failed.burn_ins[0].failure = "wrong data";
  EXPECT_EQ(judged({failed}), "fail: fail case-failed");
}

TEST(Endurance, ALoadThatWasSkippedOrARunThatDidNotEndIsNoPass) {
  auto report = burnt_in(20);
  report.burn_ins[0].skipped[Load::memory] = "there is no room";
  EXPECT_EQ(judged({report}), "unknown: info not-measured");
  report = burnt_in(20);
  report.complete = false;
  EXPECT_EQ(diagnose(report).verdict, Verdict::unknown);
}

TEST(Endurance, OneFrozenCopyIsAStallWithoutABurnIn) {
  auto report = gpu(26, 26);
  report.results[0].time.value().max = Seconds(2);
  EXPECT_EQ(judged({report}), "warn: warn stall");
}

TEST(Periods, StayFewAndAlikeOverDaysAndLoseNoRound) {
  constexpr int seconds = 200'000;
  auto const periods = burnt_in(seconds).burn_ins[0].periods;
  EXPECT_THAT(periods.size(), AllOf(Ge(suites::most_periods / 2), Le(suites::most_periods)));
  std::uint64_t rounds = 0;
  for (auto const& period : periods) rounds += period.loads.at(Load::link).rounds;
  EXPECT_EQ(rounds, 100 * seconds);
  EXPECT_EQ(periods.back().end.count(), seconds);
  EXPECT_NEAR(periods[0].end.count() * static_cast<double>(periods.size()), seconds, seconds / 20.0);
  EXPECT_DOUBLE_EQ(periods[7].sensors.at(Sensor::temperature), 60);
}

TEST(Periods, AreSavedAndCharted) {
  auto const report = burnt_in(30, [](int, Period& period) { period.throttling = {"<heat>"}; });
  EXPECT_EQ(parse_reports(render(report, {Format::json})).at(0).burn_ins, report.burn_ins);
  EXPECT_THAT(render(diagnose(report), {Format::html}, &report),
              AllOf(HasSubstr("Burn-in: link"), HasSubstr("Burn-in: temperature"), Not(HasSubstr("Burn-in: power")),
                    Not(HasSubstr("<heat>"))));
}

}  // namespace
}  // namespace ferry::test
