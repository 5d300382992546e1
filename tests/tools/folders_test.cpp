// A folder of results may also hold what Ferry made of them.

#include <ferry/report.hpp>

#include "support/reports.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

class Folders : public Shell {
 protected:
  void save_host(std::string const& host) const {
    auto run = report_of({measured("upload:aligned", 25), measured("download:aligned", 25)});
    run.context.host = host;
    folder.write("runs/" + host + ".json", render(run, {Format::json}));
  }
};

TEST_F(Folders, TheDoctorWritesItsVerdictBesideTheResultsTwice) {
  std::string const doctor = "ferry doctor runs --link gen4x16 --output runs/a-verdict.json";
  for (std::string const host : {"node1", "node2", "node3"}) {
    save_host(host);
    EXPECT_THAT(sh(doctor), Exits(0));
    EXPECT_THAT(sh(doctor), Exits(0, "Passing over 'runs/a-verdict.json'"));
  }
  EXPECT_THAT(sh("ferry doctor runs/a-verdict.json"), Exits(2, "it is a verdict that Ferry wrote"));
}

TEST_F(Folders, EveryReportIsPassedOver) {
  save_host("node1");
  folder.write("failed.txt", source_file("tests/data/bandwidthtest.txt") + "Result = FAIL\n");
  for (std::string const command :
       {"doctor runs/node1.json failed.txt", "compare runs/node1.json runs/node1.json", "report failed.txt"}) {
    for (std::string const format :
         {"table", "csv", "markdown", "html", command.starts_with("report") ? "gbench" : "json"}) {
      auto const outcome = sh(
          fmt::format("ferry {} --output {}:runs/own.txt; ferry report runs --format json >r.json", command, format));
      EXPECT_THAT(outcome, Exits(0, "Passing over 'runs/own.txt'")) << command << ' ' << format;
    }
  }
}

TEST_F(Folders, ResultsAndNotesAreNeverReplaced) {
  save_host("node1");
  save_host("node2");
  EXPECT_THAT(sh("ferry doctor runs --output runs/node2.json"), Exits(2, "would replace"));
  EXPECT_THAT(sh("ferry doctor runs/node2.json --output v.json; mv v.json runs/node2.json; "
                 "ferry doctor runs --output runs/node2.json"),
              Exits(2, "would replace"));
  EXPECT_THAT(sh("mkdir only; ferry doctor runs --output only/v.json; ferry doctor only"), Exits(2, "no results"));
  folder.write("runs/notes.txt", "Verdict: all is well\n");
  EXPECT_THAT(sh("ferry doctor runs --link gen4x16"), Exits(0, "Passing over 'runs/notes.txt'"));
  EXPECT_THAT(sh("ferry doctor runs --output runs/notes.txt"), Exits(2, "would replace"));
}

TEST_F(Folders, ACompressedResultIsNotPassedOver) {
  save_host("node1");
  std::string const doctor = "ferry doctor runs --link gen4x16";
  EXPECT_THAT(sh("echo | gzip >runs/sources.tar.gz; " + doctor), Exits(0, "doesn't unpack"));
  for (std::string const name : {"runs/n2.txt.gz", "runs/n2.log-20270101.gz", "runs/slurm-12.out.gz"}) {
    EXPECT_THAT(sh(fmt::format("echo 'GPU 0: FAULTY' | gzip >{}; {}", name, doctor)), Exits(2, "it is compressed"));
    std::filesystem::remove(folder.path / name);
  }
}

TEST_F(Folders, AJobsOutputIsReadIfAKnownToolWroteIt) {
  save_host("node1");
  std::string const doctor = "ferry doctor runs --link gen4x16";
  folder.write("runs/job-1.out", "epoch 1\nSample 3: done\n");
  folder.write("runs/job-2.out", "");
  EXPECT_THAT(sh(doctor), Exits(0, "Passing over 'runs/job-1.out'"));
  folder.write("runs/job-3.out", "[CUDA Bandwidth Test] - Starting...\n");
  EXPECT_THAT(sh("ferry report runs").out, HasSubstr("Incomplete"));
  folder.write("runs/job-3.out", source_file("tests/data/bandwidthtest.txt") + "Result = FAIL\n");
  EXPECT_THAT(sh(doctor), Exits(1));
}

TEST_F(Folders, AnAlarmInASubfolderCounts) {
  save_host("node1");
  folder.write("runs/node1/health", source_file("tests/data/health.txt"));
  EXPECT_THAT(sh("ferry doctor runs --link gen4x16"), Exits(0));
  folder.write("runs/node1/burn", "Tested 1 GPUs:\n\tGPU 0: FAULTY\n");
  EXPECT_THAT(sh("ferry doctor runs --link gen4x16"), Exits(1));
}

TEST_F(Folders, FilesOfOneNameAreToldApartByTheirFolders) {
  folder.write("runs/left/out.txt", source_file("tests/data/bandwidthtest.txt"));
  folder.write("runs/right/out.txt", source_file("tests/data/bandwidthtest.txt"));
  EXPECT_THAT(sh("ferry report runs").out, AllOf(HasSubstr("left/out/cuda:0"), HasSubstr("right/out/cuda:0")));
}

TEST_F(Folders, ASideLeavesOutTheOtherSideInIt) {
  for (std::string const name : {"old/1", "old/2", "old/3", "new"}) {
    auto const run = report_of({measured("upload:aligned", name == "new" ? 12 : 25)});
    folder.write("runs/" + name + ".json", render(run, {Format::json}));
  }
  EXPECT_THAT(sh("ferry compare runs/old runs"), Exits(1));
}

}  // namespace
}  // namespace ferry::test
