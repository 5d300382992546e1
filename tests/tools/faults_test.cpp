// Faults at the driver's edge, under the real programs.

#include <csignal>

#include <fmt/format.h>

#include <ferry/suites.hpp>

#include "base/strings.hpp"
#include "results/query.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

class Faults : public Shell {
 protected:
  /// A short run of one case on two devices, every sample checked.
  [[nodiscard]] Outcome run_case(std::string const& variables, std::string const& flags) const {
    return sh(
        fmt::format("rm -f r.json; POCL_DEVICES='pthread pthread' {} timeout 100 ferry run --backend opencl "
                    "--iterations 2 --warmup-iterations 0 --check-every --output r.json {}",
                    variables, flags));
  }
  [[nodiscard]] Report saved() const {
    return exists(folder.path / "r.json") ? read_report(folder.path / "r.json") : Report{};
  }
};

TEST_F(Faults, ALostDeviceKeepsWhatWasFinishedAndSkipsTheRest) {
  EXPECT_THAT(run_case(with_fault("lose", 400), "--test-case upload:aligned --size 1..40:+1"),
              Exits(1, "Out of Resources"));
  auto const results = saved().results;
  ASSERT_EQ(results.size(), 40);
  EXPECT_THAT(results.front(), IsVerified());
  EXPECT_THAT(results, Contains(Ended(Status::failed, "Out of Resources")).Times(1));
  EXPECT_THAT(results.back(), Ended(Status::skipped, "the device was lost"));
}

TEST_F(Faults, AHangKeepsWhatWasFinished) {
  EXPECT_THAT(run_case(with_fault("hang", 400), "--test-case upload:aligned --size 1..40:+1 --timeout 3"),
              AllOf(Exits(1, "ferry run: upload:aligned ("), Exits(1, "timed out")));
  auto const report = saved();
  EXPECT_FALSE(report.complete);
  EXPECT_THAT(report.results, AllOf(Contains(IsVerified()), Contains(Ended(Status::failed, "timed out"))));
}

TEST_F(Faults, ACrashNamesItsCase) {
  EXPECT_THAT(run_case(with_fault("crash", 400), "--test-case upload:aligned --size 1..40:+1"),
              Exits(128 + SIGILL, "ferry run: crashed in upload:aligned ("));
}

TEST_F(Faults, AnErrorFreesNoMemoryUnderQueuedWork) {
  // These calls are those of the probe for kernels on host memory.
  for (int call = 125; call < 140; ++call) {
    EXPECT_THAT(run_case(with_fault("fail", call), "--test-case upload:aligned --method kernel --memory pinned"),
                AnyOf(Exits(1, "Out of Resources"), Exits(0, "in clEnqueueUnmap"), Exits(0, "in clFinish")));
  }
}

std::vector<std::string> every_case() {
  std::vector<std::string> lines{"--test-case upload:aligned --size 999 --method kernel --memory pinned",
                                 "--test-case download:aligned --size 999 --method map",
                                 "--test-case download:batch --size 99 --axis count=70 --method tuned"};
  std::map<std::string, std::string> const small{{"size", "999"}, {"elements", "999"}, {"rows", "3"}, {"count", "3"}};
  for (auto const& test : suites::everything().cases) {
    auto& line = lines.emplace_back("--test-case " + test.name);
    for (auto const& axis : test.axes) {
      // One result is enough, but for the peers, whose second has two lanes.
      auto const value = small.contains(axis.name) ? small.at(axis.name) : split(axis.defaults, ',').back();
      line += fmt::format(" --axis {}={}", axis.name, value);
    }
  }
  return lines;
}

class SlowSweep : public Faults, public WithParamInterface<std::string> {
 protected:
  /// Strikes at every `step`th call, until the run has too few.
  void sweep(std::string const& kind, int step, std::string const& flags,
             std::function<void(Outcome const&, Report const&)> const& judge) const {
    ASSERT_THAT(run_case("", GetParam()), Exits(0));  // which also compiles the kernels
    for (int call = 1; !HasFailure(); call += step) {
      auto const outcome = run_case(with_fault(kind, call), GetParam() + flags);
      if (outcome.err.find("fault: ") == std::string::npos) return RecordProperty(kind, (call - 1) / step);
      SCOPED_TRACE(Message() << kind << ':' << call << '\n' << outcome);
      auto const report = saved();
      EXPECT_THAT(report.results, Each(AnyOf(IsVerified(), Ended(Status::failed, ""), Ended(Status::skipped, ""))));
      if (!results_with(report, Status::failed).empty()) {
        EXPECT_EQ(outcome.code, 1);
      }
      judge(outcome, report);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, SlowSweep, ValuesIn(every_case()));

TEST_P(SlowSweep, AFailedCallIsNamedOrHarmless) {
  auto const judge = [](Outcome const& outcome, Report const& report) {
    // Such as a call about the other device, or one in a clean-up.
    if (outcome.code == 0) {
      EXPECT_THAT(report.results, AllOf(Not(IsEmpty()), Each(IsVerified())));
    }
    if (outcome.code != 0) {
      EXPECT_THAT(outcome, AnyOf(Exits(1, "Out of Resources"), Exits(3, "Out of Resources")));
    }
  };
  sweep("fail", 1, "", judge);
  sweep("lose", 5, "", judge);
}

TEST_P(SlowSweep, AHangEndsTheRun) {
  sweep("hang", 13, " --timeout 0.5",
        [](Outcome const& outcome, Report const&) { EXPECT_THAT(outcome, Exits(1, "timed out")); });
}

TEST_P(SlowSweep, AWrongCopyGivesNoFigure) {
  // A fault may also strike a copy that only prepares or checks, so not each is caught. Each timed one is.
  int caught = 0;
  for (auto const* const kind : {"drop", "short"}) {
    sweep(kind, 1, "", [&](Outcome const& outcome, Report const&) {
      EXPECT_THAT(outcome, AnyOf(Exits(0), Exits(1, "wrong data"), Exits(3, "skipped")));
      caught += outcome.code == 1 ? 1 : 0;
    });
  }
  EXPECT_GE(caught, 2);
}

}  // namespace
}  // namespace ferry::test
