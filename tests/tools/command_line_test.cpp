#include "base/strings.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

using CommandLine = Shell;

TEST_F(CommandLine, ByDefaultRunsTheFourCasesOnAPageOfPageableMemory) {
  auto const outcome = sh("bm_copy_buffer --max-time 0.02 --output r.json --output csv:r.txt --output r.md");
  EXPECT_THAT(outcome, Exits(0));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("download:misaligned"), HasSubstr("What misalignment costs")));
  auto const json = nlohmann::json::parse(folder.read("r.json"));
  EXPECT_EQ(json["complete"], true);
  ASSERT_EQ(json["results"].size(), 4);
  for (auto const& result : json["results"]) {
    EXPECT_EQ(result["verified"], true);
    EXPECT_EQ(result["axes"]["size"], sysconf(_SC_PAGESIZE));
    EXPECT_EQ(result["axes"]["memory"], "pageable");
    EXPECT_EQ(result["metrics"]["page_offset"], result["axes"]["offset"]);
  }
  EXPECT_THAT(folder.read("r.txt"), StartsWith("case,device,"));
  EXPECT_THAT(folder.read("r.md"), HasSubstr("| upload:aligned |"));
}

TEST_F(CommandLine, TakesJaybeamsFlags) {
  auto const json =
      sh("bm_copy_buffer --microbenchmark.test-case=upload:misaligned --microbenchmark.size 100 "
         "--microbenchmark.iterations=7 --microbenchmark.warmup-iterations=1 --microbenchmark.verbose=true "
         "--opencl.device-name=BESTCPU --format json")
          .json();
  ASSERT_EQ(json["results"].size(), 1);
  EXPECT_EQ(json["results"][0]["bytes"], 100);
  EXPECT_EQ(json["results"][0]["samples_ns"].size(), 7);
  EXPECT_THAT(sh("bm_copy_buffer --opencl.device-name BESTGPU"), Exits(3, "no device matches"));
}

TEST_F(CommandLine, ShowsAPlatformAndChoosesByIt) {
  EXPECT_EQ(sh("ferry devices --format json").json()["devices"][0]["platform"], "Portable Computing Language");
  EXPECT_THAT(sh("ferry devices --format markdown").out, HasSubstr("| Portable Computing Language |"));
  EXPECT_THAT(sh("bm_copy_buffer --device pocl --iterations 2 --format markdown").out,
              HasSubstr("(cpu, Portable Computing Language, driver "));
  EXPECT_THAT(sh("bm_copy_buffer --device rusticl"), Exits(3, "(Portable Computing Language)"));
}

TEST_F(CommandLine, BadUsageNamesTheCauseAndTheChoices) {
  std::map<std::string, std::string> const bad{{"--test-case uplod", "upload:aligned, upload:misaligned"},
                                               {"--sise 1", "--size"},
                                               {"--size -1", "from 1"},
                                               {"--size", "--size"},
                                               {"--size 1..1G:+1", "100000"},
                                               {"--unit MB", "GB/s, GiB/s, Gbit/s"},
                                               {"--backend vulkan", "auto, cuda, opencl, all"},
                                               {"--axis block=1", "no selected case"},
                                               {"--iterations 0", "from 1"},
                                               {"--no-check --check-every", "contradict"},
                                               {"--output absent/r.json", "can't write 'absent/r.json'"},
                                               {"--output r.xyz", "names no format"},
                                               {"stray", "unknown flag 'stray'"}};
  for (auto const& [flags, message] : bad) EXPECT_THAT(sh("bm_copy_buffer " + flags), Exits(2, message)) << flags;
  EXPECT_THAT(sh("ferry rnu"), Exits(2, "devices, run"));
}

TEST_F(CommandLine, NothingToMeasureSaysWhatToChange) {
  EXPECT_THAT(sh("bm_copy_buffer --device Radeon"), Exits(3, "opencl:0"));
  EXPECT_THAT(sh("bm_copy_buffer --backend cuda"), Exits(3, "cuda: "));
  EXPECT_THAT(sh("OCL_ICD_VENDORS=$PWD bm_copy_buffer"), Exits(3, "pocl-opencl-icd"));
  EXPECT_THAT(sh("POCL_DEVICES=none bm_copy_buffer"), Exits(3, "has no device"));
  EXPECT_THAT(sh("bm_copy_buffer --size 100TiB"), Exits(3, "largest allocation"));
  EXPECT_THAT(sh("bm_copy_buffer --memory write-combined"), Exits(3, "write-combined"));
}

TEST_F(CommandLine, ADriverThatFailsToLoadIsNamedWithTheReason) {
  folder.write("broken/gpu.icd", "libferry-absent.so.1\n");
  EXPECT_THAT(sh("OCL_ICD_VENDORS=$PWD/broken/ bm_copy_buffer"),
              Exits(3, "the driver libferry-absent.so.1 can't be loaded: libferry-absent.so.1: cannot open shared"));
  // Or the CPU would stand in for that driver's GPU without a word.
  EXPECT_THAT(sh("cp broken/gpu.icd $OCL_ICD_VENDORS; bm_copy_buffer --iterations 2"), Exits(0, "can't be loaded"));

  folder.write("saved/gpu.icd", "libm.so.6\r\n");
  EXPECT_THAT(sh("OCL_ICD_VENDORS=$PWD/saved/ bm_copy_buffer"), Exits(3, "carriage return"));

  // A library that loads, and is no driver, under a long name.
  EXPECT_THAT(sh("mkdir idle.software; long=$PWD/$(printf %0100d 0); ln -s /lib/$(uname -m)-linux-gnu/libm.so.6 $long; "
                 "echo $long >idle.software/gpu.icd; OCL_ICD_VENDORS=$PWD/idle.software/ bm_copy_buffer"),
              Exits(3, "offers a platform"));
}

TEST_F(CommandLine, ASignalLeavesFinishedResultsMarkedIncomplete) {
  for (int const signal : {SIGINT, SIGTERM}) {
    auto const outcome =
        sh(fmt::format("rm -f r.json; bm_copy_buffer --size 1..9999:+1 --iterations 300 --output r.json &\n"
                       "until [ -s r.json ] || ! kill -0 $!; do sleep 0.05; done; kill -{} $!; wait $!",
                       signal));
    EXPECT_THAT(outcome, Exits(128 + signal, "stopped by signal"));
    auto const json = nlohmann::json::parse(folder.read("r.json"));
    EXPECT_EQ(json["complete"], false);
    EXPECT_GE(json["results"].size(), 4);
  }
}

TEST_F(CommandLine, AFileThatCannotBeWrittenWholeStaysAsItWas) {
  folder.write("r.json", "old");
  EXPECT_THAT(sh("ulimit -f 2; bm_copy_buffer --iterations 10 --output r.json >/dev/null"), Exits(1, "can't write"));
  EXPECT_EQ(folder.read("r.json"), "old");
  EXPECT_EQ(sh("ls -A").out, "r.json\n");
  EXPECT_THAT(sh("bm_copy_buffer --iterations 1 >/dev/full"), Exits(1, "standard output"));
}

TEST_F(CommandLine, ListsDevicesCasesAndFlags) {
  EXPECT_EQ(sh("ferry devices --format json").json()["devices"][0]["kind"], "cpu");
  EXPECT_THAT(sh("ferry run --list").out, AllOf(HasSubstr("texture:copy"), HasSubstr("texture-wide")));
  EXPECT_THAT(sh("ferry run --help").out, HasSubstr("--warmup-iterations"));
  EXPECT_THAT(sh("ferry --version").out, HasSubstr("Ferry"));
}

TEST_F(CommandLine, TwoDevicesGiveAMatrixAndATotal) {
  auto const outcome =
      sh("POCL_DEVICES='pthread pthread' ferry run --test-case 'peer:copy,all:*' --size 100k "
         "--iterations 2 --output r.json");
  EXPECT_THAT(outcome.out, HasSubstr("from \\ to"));
  auto const results = nlohmann::json::parse(folder.read("r.json"))["results"];
  ASSERT_EQ(results.size(), 6);
  for (auto const& result : results) EXPECT_EQ(result["verified"], true) << result;
  EXPECT_EQ(results[5]["parts"][1]["device"], "opencl:1");
}

TEST_F(CommandLine, TheClassicTextureSweepHas17Rows) {
  auto const outcome =
      sh("ferry run --test-case texture:copy --axis elements=65520 --offset 0..16 --axis block=512 "
         "--format csv --iterations 1 --warmup-iterations 0");
  EXPECT_THAT(split(outcome.out, '\n'), Contains(HasSubstr(",ok,true,262080,")).Times(17));
}

}  // namespace
}  // namespace ferry::test
