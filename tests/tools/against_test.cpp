#include <csignal>

#include "support/shell.hpp"

namespace ferry::test {
namespace {

/// With a limit that leaves only the fewest pairs, and a threshold that no noise reaches.
class AgainstAnother : public Shell {
 protected:
  static std::string command(std::string const& of_a, std::string const& of_b, std::string const& flags = "") {
    return fmt::format("{} turn_taker --against '{} turn_taker' --max-time 1ms --threshold 100% {}", of_b,
                       "env -u TROUBLE -u WORTH -u CASES -u AXIS " + of_a, flags);
  }

  /// Of the commands whose processes have this in their environment.
  static constexpr char const* marked = "MARK=$PWD";
  [[nodiscard]] std::string survivors() const {
    // A process that was killed takes a moment to go.
    return sh("for try in $(seq 100); do left=$(grep -lz \"^MARK=$PWD$\" /proc/[0-9]*/environ 2>/dev/null);"
              " [ -z \"$left\" ] && break; sleep 0.1; done; printf %s \"$left\"")
        .out;
  }
};

TEST_F(AgainstAnother, ASlowerProgramFailsAndItsFileIsJudgedAlike) {
  auto const run = sh(command("WORTH=1000000", "", "--output gate.json"));
  EXPECT_THAT(run, Exits(1, "fail: 1 slower"));
  auto const saved = nlohmann::json::parse(folder.read("gate.json"));
  EXPECT_TRUE(saved["results"][0]["verified"] && saved["against"][0]["results"][0]["verified"]);

  auto const again = sh("ferry compare gate.json --format json");
  EXPECT_THAT(again, Exits(1));
  EXPECT_EQ(again.json()["threshold"], 1);
  EXPECT_EQ(again.json()["rows"], saved["comparison"]["rows"]);
  EXPECT_THAT(sh("ferry report gate.json --output copy.json && ferry compare copy.json"), Exits(1, "1 slower"));
}

TEST_F(AgainstAnother, AFasterOnePasses) {
  auto const run = sh(command("", "WORTH=1000000", "--fail-on inconclusive"));
  EXPECT_THAT(run, Exits(0));
  EXPECT_THAT(run.out, HasSubstr("pass: 1 faster"));
}

TEST_F(AgainstAnother, TheSidesTakeTurnsInSeveralPairsOfProcesses) {
  auto const run = sh(command("NAME=a", "JOURNAL=journal NAME=b", "--format json"));
  auto const turns = run.json()["results"][0]["turns"]["times_ns"];
  EXPECT_THAT(turns.size(), 5);

  auto order = folder.read("journal");
  order.erase(std::unique(order.begin(), order.end()), order.end());
  std::size_t rounds = 0;
  for (auto const& pair : turns) rounds += pair.size() / 2;
  EXPECT_GE(order.size(), 2 * rounds);
  EXPECT_EQ(turns.size(), run.json()["against"][0]["results"][0]["turns"]["times_ns"].size());
}

TEST_F(AgainstAnother, BothGetTheFlagsUnlessTheCommandHasItsOwn) {
  auto const size_of_a = [&](std::string const& own) {
    auto const run =
        sh(fmt::format("turn_taker --size 8KiB --against 'turn_taker {}' --max-time 1ms --format json", own));
    return run.json()["against"][0]["results"][0]["axes"]["size"];
  };
  EXPECT_EQ(size_of_a("--output ignored.json"), 8192);
  EXPECT_EQ(size_of_a("--size 1KiB"), 1024);
  EXPECT_FALSE(std::filesystem::exists(folder.path / "ignored.json"));
}

TEST_F(AgainstAnother, TheOtherSideMayBeAnotherDevice) {
  auto const run =
      sh("POCL_DEVICES='pthread pthread' turn_taker --device opencl:0 --against 'turn_taker --device opencl:1' "
         "--max-time 1ms --threshold 100% --format json");
  EXPECT_EQ(run.json()["comparison"]["rows"][0]["device_a"], "opencl:1");
  EXPECT_TRUE(run.json()["comparison"]["rows"][0].contains("ci_low"));
}

TEST_F(AgainstAnother, AFileNeedsNoQuotesAndFerryNoCommand) {
  EXPECT_THAT(sh("ln -s \"$(command -v ferry)\" 'old ferry' && "
                 "ferry run --test-case upload:aligned --against 'old ferry' --max-time 1ms --threshold 100%"),
              Exits(0));
}

TEST_F(AgainstAnother, WhatASidePrintsIsNoMessage) {
  auto const run = sh(command("TROUBLE=chatter", "", "--format json"));
  EXPECT_NE(run.json()["against"][0]["results"][0]["time_ns"]["min"], 1);
}

TEST_F(AgainstAnother, WrongDataFailsOnThisSideAndGuardsNothingOnTheOther) {
  EXPECT_THAT(sh(command("", "TROUBLE=wrong")), Exits(1, "1 failed"));
  auto const run = sh(command("TROUBLE=wrong CASES=upload,sound", "WORTH=1000000 CASES=upload,sound"));
  EXPECT_THAT(run, Exits(3, "inconclusive: 1 faster, 1 new"));
  EXPECT_THAT(run.out, HasSubstr("failed: wrong data"));
}

TEST_F(AgainstAnother, SidesThatCountOtherKindsOfWorkGuardNothing) {
  EXPECT_THAT(sh(command("", "WORTH=0")), Exits(3, "1 inconclusive"));
}

TEST_F(AgainstAnother, ANewAxisIsMatchedInTheSavedFileToo) {
  EXPECT_THAT(sh(command("WORTH=1000000", "AXIS=block", "--output gate.json")), Exits(1, "1 slower"));
  EXPECT_THAT(sh("ferry compare gate.json"), Exits(1, "1 slower"));
}

TEST_F(AgainstAnother, ACaseThatThisSideLacksOrSkipsIsNoPass) {
  EXPECT_THAT(sh(command("CASES=upload,gone", "")), Exits(3, "1 missing"));
  EXPECT_THAT(sh(command("", "TROUBLE=skip")), Exits(3));
  EXPECT_THAT(sh(command("CASES=other", "", "--test-case upload")), Exits(3, "no measured result in common"));
}

TEST_F(AgainstAnother, ANewCaseIsCheckedAndPasses) {
  auto const run = sh(command("", "WORTH=1000000 CASES=upload,fresh", "--test-case upload,fresh"));
  EXPECT_THAT(run.out, HasSubstr("pass: 1 faster, 1 new"));
}

TEST_F(AgainstAnother, ASideThatIsLostIsNamedAndLeavesNoProcess) {
  for (auto const& [trouble, message] : {std::pair{"crash", "it crashed (Killed)"}, {"hang", "no answer within 5 s"}}) {
    auto const setting = fmt::format("TROUBLE={}", trouble);
    auto const* const flags = setting == "TROUBLE=hang" ? "--timeout 5" : "";
    auto const of_b = sh(fmt::format("{} {}", marked, command("", setting, flags)));
    EXPECT_THAT(of_b, Exits(1, "a run of B ended badly"));
    EXPECT_THAT(of_b.out, HasSubstr(message));
    auto const of_a = sh(fmt::format("{} {}", marked, command(setting, "", flags)));
    EXPECT_THAT(of_a, Exits(3));
    EXPECT_THAT(of_a.out, HasSubstr(message));
  }
  EXPECT_EQ(survivors(), "");
}

TEST_F(AgainstAnother, ACrashAtTheOtherSidesEndIsNoPass) {
  EXPECT_THAT(sh(command("TROUBLE=crash-at-end", "WORTH=1000000")), Exits(3, "a run of A ended badly"));
}

TEST_F(AgainstAnother, AProgramThatTakesNoTurnsIsRefused) {
  auto const against = [&](std::string const& other, std::string const& flags = "") {
    return sh(fmt::format("{} turn_taker --against '{}' {}", marked, other, flags));
  };
  EXPECT_THAT(against("true"), Exits(2, "'true' takes no turns"));
  EXPECT_THAT(against("./absent"), Exits(2, "not found"));
  EXPECT_THAT(against("TROUBLE=crash-at-start turn_taker"), Exits(2, "it crashed"));
  EXPECT_THAT(against("sleep 100 & yes; :", "--timeout 2"), Exits(2, "no answer within 2 s"));
  EXPECT_THAT(against("turn_taker --colour red"), Exits(2, "--colour"));
  EXPECT_THAT(against("turn_taker --device absent"), Exits(3, "no device matches"));
  EXPECT_EQ(survivors(), "");
}

TEST_F(AgainstAnother, ASignalEndsBothSidesAndLeavesNoOldVerdict) {
  folder.write("gate.md", "pass");
  auto const run =
      sh(fmt::format("{} turn_taker --against 'sleep 100 & touch started; wait; :' --output gate.md &"
                     " until [ -e started ]; do sleep 0.05; done; kill $!; wait $!",
                     marked));
  EXPECT_THAT(run, Exits(128 + SIGTERM));
  EXPECT_THAT(folder.read("gate.md"), Not(HasSubstr("pass")));
  EXPECT_EQ(survivors(), "");
}

TEST_F(AgainstAnother, FlagsThatMakeNoSenseAreRefused) {
  EXPECT_THAT(sh("turn_taker --against turn_taker --iterations 5"), Exits(2, "takes no --iterations"));
  EXPECT_THAT(sh("turn_taker --against turn_taker --baseline ."), Exits(2, "not both"));
  EXPECT_THAT(sh("turn_taker --against ''"), Exits(2));
  EXPECT_THAT(sh("turn_taker --output run.json --iterations 1 && ferry compare run.json"), Exits(2, "two sides"));
}

/// A repository whose benchmark reads its worth from the checkout when it runs.
class GateScript : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    if (IsSkipped()) return;
    folder.write("work/bench.in", "#!/bin/sh\nWORTH=$(cat worth) exec turn_taker \"$@\"\n");
    ASSERT_THAT(sh("cd work && git init -q && echo 1000000 >worth && git add . && " + commit("first")), Exits(0));
  }

  static std::string commit(std::string const& name) {
    return fmt::format("git -c user.name=test -c user.email=test@example.org commit -qam {0} && git tag {0}", name);
  }

  [[nodiscard]] Outcome gate(std::string const& base, std::string const& program = "bench",
                             std::string const& build = "install bench.in bench") const {
    return sh(
        fmt::format("cd work && WORKSPACE=$(pwd -P) GITHUB_STEP_SUMMARY=../summary {}/tools/gate {} '{}' {} --max-time "
                    "1ms --threshold 100%",
                    FERRY_SOURCE_DIR, base, build, program));
  }
};

TEST_F(GateScript, AHarmlessCommitPassesAndASlowOneFails) {
  ASSERT_THAT(sh("cd work && echo '# a comment' >>bench.in && " + commit("harmless")), Exits(0));
  EXPECT_THAT(gate("first"), Exits(0));
  ASSERT_THAT(sh("cd work && echo 1 >worth && " + commit("slow")), Exits(0));
  EXPECT_THAT(gate("harmless"), Exits(1, "1 slower"));
  EXPECT_THAT(folder.read("summary"), HasSubstr("fail: 1 slower"));
  EXPECT_EQ(sh("cd work && git worktree list | wc -l").out, "1\n");
}

TEST_F(GateScript, AShallowCloneFetchesItsBase) {
  ASSERT_THAT(sh("cd work && git branch base && echo 1 >worth && " + commit("slow")), Exits(0));
  ASSERT_THAT(sh("mv work upstream && git clone -q --depth 1 \"file://$PWD/upstream\" work"), Exits(0));
  EXPECT_THAT(gate("origin/base"), Exits(1, "1 slower"));
}

TEST_F(GateScript, ABuildThatNamesTheCheckoutBuildsTheBasesSources) {
  ASSERT_THAT(sh("cd work && sed -i 's/$(cat worth)/1/' bench.in && " + commit("slow")), Exits(0));
  auto const source = std::filesystem::canonical(folder.path / "work") / "bench.in";
  EXPECT_THAT(gate("first", "bench", fmt::format("install {} bench", source.string())), Exits(1, "1 slower"));
  EXPECT_THAT(gate("first", "bench", "install $WORKSPACE/bench.in bench"), Exits(1, "1 slower"));
}

TEST_F(GateScript, WhatCannotBeComparedNeverPasses) {
  EXPECT_THAT(gate("first"), Exits(2, "is what is checked out"));
  ASSERT_THAT(sh("cd work && echo '# a comment' >>bench.in"), Exits(0));
  EXPECT_THAT(gate("first", "bench --colour red"), Exits(2, "--colour"));
  EXPECT_THAT(folder.read("summary"), HasSubstr("--colour"));
  folder.write("work/old.json", "pass");
  EXPECT_THAT(gate("first", "bench --output json:old.json", "false"), Exits(1));
  EXPECT_FALSE(std::filesystem::exists(folder.path / "work/old.json"));
  EXPECT_THAT(gate("first", "\"$(command -v turn_taker)\""), Exits(2, "give its path from here"));
  EXPECT_THAT(gate("first", "bench", "ln -sf \"$(command -v turn_taker)\" bench"), Exits(2));
  EXPECT_THAT(gate("unknown"), Exits(2, "could not be fetched"));
  EXPECT_THAT(gate("first", "bench", "false; install bench.in bench"), Exits(1, "the build failed"));
  folder.write("work/only-here", "");
  EXPECT_THAT(gate("first", "bench", "cat only-here; install bench.in bench"), Exits(3, "doesn't build"));
  EXPECT_THAT(folder.read("summary"), HasSubstr("Ferry compared nothing"));
}

}  // namespace
}  // namespace ferry::test
