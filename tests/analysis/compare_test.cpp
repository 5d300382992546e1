#include <random>

#include <ferry/compare.hpp>
#include <ferry/suites.hpp>

#include "support/matchers.hpp"
#include "support/reports.hpp"

namespace ferry::test {
namespace {

using Runs = std::vector<Report>;

Comparison judge(Runs const& a, Runs const& b, std::string const& device_a = {}, std::string const& device_b = {}) {
  static auto const defaults = axis_defaults(suites::everything());
  return compare({a, device_a}, {b, device_b}, {0.05, defaults});
}

std::vector<Change> changes(std::vector<Result> const& a, std::vector<Result> const& b) {
  std::vector<Change> list;
  for (auto const& row : judge({report_of(a)}, {report_of(b)}).rows) list.push_back(row.estimate.change);
  return list;
}

Result upload(double gb_per_s, double spread = 0.002) {
  return measured("upload:aligned", gb_per_s, 1U << 28U, "pinned", spread);
}

TEST(Compare, AChangeMustBeSignificantAndLarge) {
  EXPECT_THAT(changes({upload(50)}, {upload(40)}), ElementsAre(Change::slower));
  EXPECT_THAT(changes({upload(40)}, {upload(50)}), ElementsAre(Change::faster));
  EXPECT_THAT(changes({upload(50)}, {upload(49)}), ElementsAre(Change::same));
  EXPECT_THAT(changes({upload(50, 0.3)}, {upload(45, 0.3)}), ElementsAre(Change::inconclusive));
  EXPECT_THAT(changes({upload(50, 0.3)}, {upload(50, 0.3)}), ElementsAre(Change::inconclusive));
}

TEST(Compare, TheRatioIsBsTimeOverAs) {
  Runs const a{report_of({upload(50)})};
  Runs const b{report_of({upload(40)})};
  auto const comparison = judge(a, b);
  EXPECT_THAT(comparison.rows.at(0).estimate.ratio, Optional(DoubleNear(1.25, 1e-9)));
  EXPECT_EQ(comparison.verdict(), Verdict::fail);
  EXPECT_THAT(comparison.notes, Contains(HasSubstr("So few runs")));
}

TEST(Compare, ListsFailedMissingAndNewRows) {
  auto const other = measured("download:aligned", 50);
  EXPECT_THAT(changes({upload(50)}, {troubled(upload(50), Status::failed, "x")}), ElementsAre(Change::failed));
  EXPECT_THAT(changes({upload(50)}, {other}), ElementsAre(Change::missing, Change::added));
  EXPECT_FALSE(judge({report_of({upload(50)})}, {report_of({other})}).has_common_rows());
}

TEST(Compare, AnAbsentAxisHasItsDefault) {
  auto bare = upload(50);
  bare.axes = {bare.axes[1], bare.axes[0]};
  EXPECT_THAT(changes({upload(50)}, {bare}), ElementsAre(Change::same));
}

TEST(Compare, MatchesAcrossBackendsAndSaysWhatDiffered) {
  auto both = report_of({upload(50), upload(50)});
  both.devices.push_back({.id = "opencl:0", .backend = "opencl", .name = "Other", .driver = "2.0"});
  both.results[1].device = "opencl:0";
  Runs const runs{both};
  auto const comparison = judge(runs, runs, "cuda:0", "other");
  ASSERT_EQ(comparison.rows.size(), 1);
  EXPECT_EQ(comparison.rows[0].device_b, "opencl:0");
  EXPECT_THAT(comparison.differences, Contains(FieldsAre("driver", "1.0", "2.0")));
  EXPECT_THAT([&] { judge(runs, runs, "radeon"); }, Refuses("opencl:0 (Other)"));
}

TEST(Compare, OneChosenDeviceLeavesTheOthersOut) {
  auto both = report_of({upload(50), upload(50)});
  both.devices.push_back({.id = "cuda:1"});
  both.results[1].device = "cuda:1";
  Runs const runs{both};
  EXPECT_THAT(judge(runs, runs, "cuda:1").rows, ElementsAre(Field(&Row::device_b, "cuda:1")));
}

TEST(Compare, SaysThatDataIsNoLongerVerified) {
  auto unchecked = upload(60);
  unchecked.verified = false;
  EXPECT_THAT(judge({report_of({upload(50)})}, {report_of({unchecked})}).differences,
              ElementsAre(FieldsAre("data", "verified", "not verified")));
}

TEST(Compare, ANameThatFitsBothSidesDevicesIsRefused) {
  auto both = report_of({upload(50), upload(5)});
  both.devices.push_back({.id = "opencl:1", .name = both.devices[0].name});
  both.results[1].device = "opencl:1";
  Runs const runs{both};
  EXPECT_THAT([&] { judge(runs, runs, "made-up", "opencl:1"); }, Refuses("A has cuda:0, opencl:1 and B has opencl:1"));
}

TEST(Compare, ARunThatFailedAsAWholeFails) {
  auto hung = report_of({upload(50)});
  hung.complete = false;
  Runs const a{report_of({upload(50)})};
  EXPECT_EQ(judge(a, {hung}).verdict(), Verdict::fail);
  hung.context.trouble = {"no-response", "It gave no answer."};
  EXPECT_EQ(judge(a, {hung}).verdict(), Verdict::fail);
  EXPECT_THAT(judge(a, {hung}).notes, Contains(HasSubstr("no answer")));
}

TEST(Compare, AnImportTakesTheLargestSizeAndGetsNoInterval) {
  auto import = troubled(upload(1), Status::ok, "");
  import.axes.erase(import.axes.begin());
  import.clock = Clock::device;
  import.imported = true;
  import.stated_gb_per_s = 50;
  Runs const a{report_of({import})};
  Runs const b{report_of({measured("upload:aligned", 1, 4096), upload(49)})};
  auto const rows = judge(a, b).rows;
  EXPECT_THAT(rows, Contains(Field(&Row::estimate,
                                   FieldsAre(Change::same, Optional(DoubleNear(50.0 / 49, 1e-9)), std::nullopt))));
}

TEST(Compare, DriftThatAllRowsShareHidesNoChangeInOne) {
  auto const run = [](double level, double first = 1) {
    return report_of({measured("upload:aligned", level / first, 1), measured("upload:aligned", level, 2),
                      measured("upload:aligned", level * (1 + level / 1e4), 3)});
  };
  Runs const a{run(44), run(56), run(50), run(47), run(53)};
  auto const changes_in = [&](Runs const& b) {
    std::vector<Change> list;
    for (auto const& row : judge(a, b).rows) list.push_back(row.estimate.change);
    return list;
  };
  EXPECT_THAT(changes_in({run(50, 1.2)}), ElementsAre(Change::slower, Change::inconclusive, Change::inconclusive));
  EXPECT_THAT(changes_in({run(42)}), Each(Change::inconclusive));

  Runs const b{run(50, 1.2)};
  auto const comparison = judge(a, b);
  EXPECT_THAT(comparison.rows[0].estimate.interval, Optional(FieldsAre(AllOf(Gt(1), Lt(1.2)), Gt(1.2))));
}

TEST(Compare, ALoneRunsWholeIntervalMustLieBeyondTheThreshold) {
  Runs baseline;
  for (auto const rate : {49.5, 49.8, 50.0, 50.2, 50.5}) baseline.push_back(report_of({upload(rate)}));
  EXPECT_EQ(judge(baseline, {report_of({upload(47)})}).verdict(), Verdict::inconclusive);
  EXPECT_EQ(judge(baseline, {report_of({upload(46)})}).verdict(), Verdict::fail);
}

TEST(Compare, AHostThatFlipsBetweenTwoSpeedsHidesNoChange) {
  std::mt19937 random(1);
  auto const run = [&](double slowdown) {
    auto report = report_of({});
    for (std::uint64_t row = 1; row <= 4; ++row) {
      auto& result = report.results.emplace_back(measured("upload:aligned", 1, row));
      result.repetitions.resize(20);
      for (auto& time : result.repetitions)
        time = Nanoseconds((random() % 2 == 0 ? 1000 : 1090) * (row == 1 ? slowdown : 1));
      result.time = summarise(result.repetitions, result.repetitions);
    }
    return report;
  };
  int caught = 0;
  int alarms = 0;
  for (int i = 0; i < 200; ++i) {
    Runs const a{run(1), run(1), run(1), run(1), run(1)};
    caught += judge(a, {run(1.15)}).verdict() == Verdict::fail ? 1 : 0;
    alarms += judge(a, {run(1)}).verdict() == Verdict::fail ? 1 : 0;
  }
  EXPECT_GE(caught, 180);
  EXPECT_LE(alarms, 10);
}

/// Runs that each land 3% apart, drift as they go, and have a disturbed repetition now and then.
class Simulation : public Test {
 protected:
  Runs simulate(std::size_t runs, std::size_t rows, double slowdown = 1) {
    Runs reports;
    std::normal_distribution<double> normal;
    while (reports.size() < runs) {
      auto& report = reports.emplace_back(report_of({}));
      for (std::uint64_t row = 1; row <= rows; ++row) {
        auto& result = report.results.emplace_back(measured("upload:aligned", 1, row));
        auto level = 0.03 * normal(random_);
        auto const drift = 0.002 * normal(random_);
        for (auto& time : result.repetitions) {
          time = Nanoseconds(1000 * slowdown * std::exp((level += drift) + 0.01 * normal(random_)) *
                             (random_() % 20 == 0 ? 3 : 1));
        }
        result.time = summarise(result.repetitions, result.repetitions);
      }
    }
    return reports;
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(Simulation, IntervalsCoverTheTruth) {
  for (std::size_t const runs_of_b : {1U, 5U}) {
    auto const a = simulate(5, 2000);
    auto const b = simulate(runs_of_b, 2000, 1.1);
    auto const covers = [](Row const& row) {
      return row.estimate.interval && row.estimate.interval->low <= 1.1 && row.estimate.interval->high >= 1.1;
    };
    EXPECT_GE(std::ranges::count_if(judge(a, b).rows, covers), 1860) << runs_of_b;
  }
}

TEST_F(Simulation, FewWholeComparisonsRaiseAFalseAlarm) {
  for (std::size_t const runs_of_b : {1U, 5U}) {
    int alarms = 0;
    for (int i = 0; i < 600; ++i) {
      auto const a = simulate(5, 10);
      alarms += judge(a, simulate(runs_of_b, 10)).verdict() == Verdict::fail ? 1 : 0;
    }
    EXPECT_LE(alarms, 30) << runs_of_b;
  }
}

TEST_F(Simulation, NoNumberOfRunsIsBlindToADoubling) {
  for (std::size_t runs = 1; runs <= 5; ++runs) {
    EXPECT_EQ(judge(simulate(runs, 20), simulate(1, 20, 2)).verdict(), Verdict::fail) << runs;
  }
}

TEST_F(Simulation, ARealSlowdownIsCaught) {
  int caught = 0;
  for (int i = 0; i < 100; ++i) caught += judge(simulate(5, 4), simulate(1, 4, 1.3)).verdict() == Verdict::fail ? 1 : 0;
  EXPECT_GE(caught, 90);
}

}  // namespace
}  // namespace ferry::test
