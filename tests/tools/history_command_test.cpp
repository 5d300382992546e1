#include <ferry/files.hpp>

#include "report/data/json.hpp"
#include "support/histories.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

class HistoryCommand : public Shell {
 protected:
  void save(NamedRuns const& runs) const {
    for (auto const& [file, report] : runs) folder.write("runs/" + file, render_json(report));
  }

  static NamedRuns with_a_new_driver(std::string const& driver = "580") {
    auto runs = nights(stretches({{10, 100}, {10, 120}}));
    for (std::size_t i = 0; i < runs.size(); ++i) runs[i].second.context.labels["driver"] = i < 10 ? "570" : driver;
    return runs;
  }
};

TEST_F(HistoryCommand, NamesTheRunAndLabelsOfAChange) {
  save(with_a_new_driver());
  auto const outcome = sh("ferry history runs --format json");
  EXPECT_THAT(outcome, Exits(0));
  auto const changes = outcome.json()["changes"];
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0]["case"], "upload:aligned");
  EXPECT_EQ(changes[0]["axes"]["size"], 1'000'000);
  EXPECT_EQ(changes[0]["device"], "cuda:0");
  EXPECT_EQ(changes[0]["file"], "runs/10.json");
  EXPECT_EQ(changes[0]["labels"]["driver"], "580");
  EXPECT_NEAR(changes[0]["ratio"].get<double>(), 1.2, 0.01);

  for (std::string const format : {"table", "markdown", "html"}) {
    EXPECT_THAT(
        sh("ferry history runs --format " + format).out,
        AllOf(HasSubstr("Changed at runs/10.json"), HasSubstr("label driver 570 → 580"), HasSubstr("8.33 GB/s")));
  }
  EXPECT_THAT(sh("ferry history runs --format html").out, HasSubstr("<svg"));
  EXPECT_THAT(sh("ferry history runs --format csv").out,
              HasSubstr("\nstep,runs/10.json,2026-01-11T02:00:00Z,driver=580,"));
  EXPECT_THAT(sh("ferry history runs --format gbench"), Exits(2, "table, json, csv, markdown, html"));
}

TEST_F(HistoryCommand, ALastRunThatDiffersIsNoChangeYet) {
  save(nights(stretches({{10, 100}, {1, 200}})));
  auto const json = sh("ferry history runs --format json").json();
  EXPECT_EQ(json["changes"].size(), 0);
  EXPECT_EQ(json["unconfirmed"][0]["file"], "runs/10.json");
  EXPECT_THAT(sh("ferry history runs").out, HasSubstr("Not yet confirmed, since runs/10.json"));
}

TEST_F(HistoryCommand, ItsOwnOutputMayLieInTheFolder) {
  auto runs = with_a_new_driver();
  runs[3].second.results[0] =
      troubled(runs[3].second.results[0], Status::failed, "CUDA error: an illegal memory access");
  save(runs);
  std::string const writing =
      "ferry history runs --format json --output runs/h.json --output runs/h.txt --output runs/h.csv "
      "--output markdown:runs/h.log --output html:runs/page.txt";
  auto const first = sh(writing);
  auto const second = sh(writing);
  EXPECT_THAT(second, Exits(0, "Passing over 'runs/h.txt'"));
  EXPECT_EQ(second.out, first.out);
  EXPECT_THAT(sh("ferry report runs"), Exits(0));
}

TEST_F(HistoryCommand, OtherFilesAreNamedAndNeverReplaced) {
  save(with_a_new_driver());
  folder.write("runs/notes.txt", "We moved the rack.");
  folder.write("runs/cut.json", folder.read("runs/1.json").substr(0, 300));
  auto const outcome = sh("ferry history runs");
  EXPECT_THAT(outcome, AllOf(Exits(0, "runs/cut.json"), Exits(0, "runs/notes.txt")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("1 file that can't be read"), HasSubstr("Changed at runs/10.json")));
  EXPECT_THAT(sh("ferry history runs --output runs/notes.txt"), Exits(2, "would replace"));
  EXPECT_THAT(sh("ferry history runs --output runs/1.json"), Exits(2, "would replace"));
  EXPECT_THAT(sh("ferry history runs/notes.txt"), Exits(2, "notes.txt"));
}

TEST_F(HistoryCommand, ChoosesFigures) {
  save(with_a_new_driver());
  EXPECT_THAT(sh("ferry history runs --test-case 'Upload:*' --device made-up").out, HasSubstr("1 step"));
  EXPECT_THAT(sh("ferry history runs --threshold 30%").out, HasSubstr("No step of more than 30%"));
  EXPECT_THAT(sh("ferry history runs --test-case 'download:*'"), Exits(3, "no figure matches"));
  EXPECT_THAT(sh("ferry history runs --device cuda:1"), Exits(3, "no figure matches"));
  EXPECT_THAT(sh("ferry history"), Exits(2, "a folder of runs is needed"));
}

TEST_F(HistoryCommand, AMergedFailureStaysWithItsHost) {
  auto runs = nights({100, 100});
  runs[0].second.context.host = "n0";
  runs[1].second.context.host = "n1";
  runs[0].second.devices[0].uuid = "a1";
  runs[1].second.burn_ins.push_back({.device = "cuda:0", .failure = "wrong data"});
  save({{"all.json", merge(runs)}});
  EXPECT_THAT(sh("ferry history runs --device cuda:0").out, HasSubstr("burn-in on cuda:0 failed in 1 run of n1,"));
  EXPECT_EQ(sh("ferry history runs --format json").json()["failures"][0]["host"], "n1");
  for (std::string const choice : {"--device n0/cuda:0", "--device a1/cuda:0", "--test-case 'upload:*'"}) {
    EXPECT_THAT(sh("ferry history runs " + choice),
                AllOf(Exits(0), Field(&Outcome::out, Not(HasSubstr("wrong data")))));
  }
}

TEST_F(HistoryCommand, UsersTextStaysText) {
  auto runs = with_a_new_driver("<script>\033[2J");
  runs[10].first = "<script>.json";
  for (auto& run : runs) run.second.devices[0].name = "<script>";
  save(runs);
  for (std::string const format : {"markdown", "html"}) {
    EXPECT_THAT(sh("ferry history runs --format " + format).out,
                AllOf(HasSubstr("script"), Not(HasSubstr("<script>"))));
  }
  EXPECT_THAT(sh("ferry history runs").out, AllOf(HasSubstr("[2J"), Not(HasSubstr("\033"))));
}

}  // namespace
}  // namespace ferry::test
