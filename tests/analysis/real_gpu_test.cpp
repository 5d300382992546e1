// Made-up results have the names and figures that a test's author expects. These are what a healthy H200 gave to
// `ferry run` and `ferry doctor --duration 10s`, with its host name and UUID changed.

#include <ferry/analyse.hpp>
#include <ferry/files.hpp>

#include "analysis/doctoring.hpp"
#include "results/query.hpp"
#include "support/rendering.hpp"
#include "support/surveys.hpp"

namespace ferry::test {
namespace {

Report saved_h200(std::string const& run) { return read_report(FERRY_SOURCE_DIR "/tests/data/h200-" + run + ".json"); }

Report as_another_node(Report report) {
  report.context.host = "node2";
  report.devices.at(0).uuid = "another";
  return report;
}

TEST(ARealGpu, PassesItsSurvey) { EXPECT_EQ(diagnosis_of({saved_h200("survey")}).verdict, Verdict::pass); }

TEST(ARealGpu, HoldsEveryCheckThatOneGpuAllows) {
  auto const diagnosis = diagnosis_of({saved_h200("checkup")});
  EXPECT_EQ(diagnosis.verdict, Verdict::pass);
  std::vector<HealthCheck> not_held;
  for (auto const& [check, outcome] : diagnosis.devices.at(0).checks) {
    if (outcome != CheckOutcome::held) not_held.push_back(check);
  }
  EXPECT_THAT(not_held, UnorderedElementsAre(HealthCheck::peer_links, HealthCheck::outlier));
}

TEST(ARealGpu, DoesNotPassASurveyInWhichOneTypeIsSlow) {
  auto const slowed = [](std::string const& name, std::string const& type, double share) {
    auto survey = saved_h200("survey");
    change_results(survey, "cuda:0", name, [&](Result& result) {
      if (axis_or<std::string>(result, "type", "") != type) return;
      result.time.value().p50 /= share;
      if (result.metrics.contains("operations_per_cycle")) result.metrics["operations_per_cycle"] *= share;
    });
    return judged({survey});
  };
  EXPECT_THAT(slowed("compute:matrix", "fp8", 0.9), StartsWith("fail: fail slow-arithmetic"));
  EXPECT_THAT(slowed("compute:fma", "fp64", 0.3), StartsWith("warn: warn slow-arithmetic"));
  EXPECT_THAT(slowed("compute:fma", "fp64", 0.8), StartsWith("pass"));
}

TEST(ARealGpu, ASustainedLoadIsHeldAgainstItsOwnType) {
  auto survey = saved_h200("survey");
  change_results(survey, "cuda:0", "compute:matrix", [](Result& result) { result.axes.back().second = "sustained"; });
  EXPECT_THAT(judged({survey}), StartsWith("pass"));
}

TEST(ARealGpu, ShowsAFailedBurnInInAReport) {
  auto checkup = saved_h200("checkup");
  auto const gauge = [](int value) { return ContainsRegex(fmt::format("case_failed.case=.burn-in[^ ]* {}", value)); };
  EXPECT_THAT(render(checkup, {Format::prometheus}), gauge(0));
  checkup.burn_ins.at(0).failure = "a bit flipped";
  EXPECT_THAT(render(checkup, {Format::prometheus}), gauge(1));
  EXPECT_THAT(render(checkup, {Format::table}), HasSubstr("burn-in of cuda:0 failed: a bit flipped"));
}

TEST(ARealGpu, FillsTheScorecardAndTiesWithItsLike) {
  auto const survey = saved_h200("survey");
  auto const card = analyse(merge({{"first", survey}, {"second", as_another_node(survey)}})).scorecard.value();
  EXPECT_THAT(card.unmeasured, ElementsAre("peer copy"));
  for (auto const& row : card.rows) {
    EXPECT_THAT(row.scores, Each(Field(&Score::state, Score::State::measured))) << row.figure;
    if (row.outcome == ScoreRow::Outcome::stated) continue;
    EXPECT_THAT(row.leaders, ElementsAre(0, 1)) << row.figure;
  }
}

}  // namespace
}  // namespace ferry::test
