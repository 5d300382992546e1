// Made-up results have the names and figures that a test's author expects. These are what a healthy H200 gave to
// `ferry run` and `ferry doctor --duration 10s`, with its host name and UUID changed.

#include <ferry/analyse.hpp>
#include <ferry/files.hpp>

#include "analysis/doctoring.hpp"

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
