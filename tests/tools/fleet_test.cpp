#include "support/shell.hpp"

namespace ferry::test {
namespace {

class Fleet : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    if (!IsSkipped() && sh("command -v ferry-fleet && command -v mpirun").code != 0) GTEST_SKIP() << "there is no MPI";
  }

  /// Each rank starts with its own variables.
  [[nodiscard]] Outcome launch(std::vector<std::string> const& ranks, std::string const& flags) const {
    // Open MPI doesn't free all that it takes.
    std::string command = "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none";
    for (auto const& variables : ranks) {
      command += fmt::format(
          " -np 1 env {} ferry-fleet --iterations 1 --warmup-iterations 0 --format json {} :", variables, flags);
    }
    return sh(command.substr(0, command.size() - 1));
  }
};

TEST_F(Fleet, BadNodesAreFindingsAndTheOthersStillReport) {
  auto const outcome = launch({"FERRY_HOST=crashing " + with_fault("crash", 1, "clEnqueueWriteBuffer"),
                               "FERRY_HOST=good", "FERRY_HOST=hanging " + with_fault("hang", 1, "clEnqueueWriteBuffer"),
                               "FERRY_HOST=slow " + with_fault("slow", 1)},
                              "--device opencl:0 --timeout 15 --output-dir out");
  EXPECT_EQ(outcome.code, 1) << outcome;
  auto const json = outcome.json();
  std::vector<std::string> silent;
  for (auto const& finding : json["findings"]) {
    if (finding["code"] == "no-response") silent.push_back(finding["host"]);
  }
  EXPECT_THAT(silent, ElementsAre("crashing", "hanging"));
  EXPECT_THAT(json["judged"].dump(), AllOf(HasSubstr("good"), HasSubstr("slow")));
  EXPECT_EQ(sh("ferry doctor out --format json").json(), json);
}

TEST_F(Fleet, ADeadlineEndsAHang) {
  EXPECT_THAT(launch({with_fault("hang", 1)}, "--deadline 1").out, HasSubstr("no answer in 1 s"));
}

TEST_F(Fleet, AReportInAFileHasNoColourCodes) {
  EXPECT_THAT(launch({"TERM=xterm OCL_ICD_VENDORS=$PWD"}, "--format table").out,
              AllOf(HasSubstr("Verdict"), Not(HasSubstr("\033"))));
}

TEST_F(Fleet, RanksOfOneNodeShareItsDevicesOut) {
  std::string const two = "FERRY_HOST=node POCL_DEVICES='pthread pthread'";
  auto const json = launch({two, two, two}, "--device opencl:0,opencl:1 --output-dir out").json();
  ASSERT_EQ(json["judged"].size(), 2);
  EXPECT_NE(json["judged"][0]["device"], json["judged"][1]["device"]);
  EXPECT_THAT(folder.read("out/node.json"), HasSubstr("all:upload"));
  EXPECT_THAT(folder.read("out/node.rank1.json"), AllOf(HasSubstr("upload:aligned"), Not(HasSubstr("all:upload"))));
}

TEST_F(Fleet, ANodeWithoutADeviceIsAFindingAndBadFlagsAreSaidOnce) {
  EXPECT_THAT(launch({"OCL_ICD_VENDORS=$PWD"}, "--expect-devices 1"), Exits(1, "device-missing"));
  auto const outcome = launch({"", ""}, "--link fast");
  EXPECT_THAT(outcome, Exits(2, "gen4x16"));
  EXPECT_EQ(outcome.err.find("gen4x16"), outcome.err.rfind("gen4x16"));
}

}  // namespace
}  // namespace ferry::test
