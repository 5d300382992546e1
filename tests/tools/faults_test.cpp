// Faults at the driver's edge, under the real programs.

#include <csignal>

#include <fmt/format.h>
#include <gtest/gtest-spi.h>

#include <ferry/suites.hpp>

#include "base/strings.hpp"
#include "results/query.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

/// A short run of one case on two devices, every sample checked.
std::string case_command(std::string const& variables, std::string const& flags) {
  return fmt::format(
      "rm -f r.json; POCL_DEVICES='pthread pthread' {} timeout 100 ferry run --backend opencl "
      "--iterations 2 --warmup-iterations 0 --check-every --output r.json {}",
      variables, flags);
}

class Faults : public Shell {
 protected:
  [[nodiscard]] Outcome run_case(std::string const& variables, std::string const& flags) const {
    return sh(case_command(variables, flags));
  }
  [[nodiscard]] Report saved() const {
    return exists(folder.path / "r.json") ? read_report(folder.path / "r.json") : Report{};
  }
};

constexpr char const* forty_sizes = "--test-case upload:aligned --size 1..40:+1";

/// Each size takes two writes or more, so this is in the first half of the run.
std::string midway(std::string const& kind) { return with_fault(kind, 40, "clEnqueueWriteBuffer"); }

TEST_F(Faults, ALostDeviceKeepsWhatWasFinishedAndSkipsTheRest) {
  EXPECT_THAT(run_case(midway("lose"), forty_sizes), Exits(1, "Out of Resources"));
  auto const results = saved().results;
  ASSERT_EQ(results.size(), 40);
  EXPECT_THAT(results.front(), IsVerified());
  EXPECT_THAT(results, Contains(Ended(Status::failed, "Out of Resources")).Times(1));
  EXPECT_THAT(results.back(), Ended(Status::skipped, "the device was lost"));
}

TEST_F(Faults, AHangKeepsWhatWasFinished) {
  EXPECT_THAT(run_case(midway("hang"), forty_sizes + std::string(" --timeout 3")),
              AllOf(Exits(1, "ferry run: upload:aligned ("), Exits(1, "timed out")));
  auto const report = saved();
  EXPECT_FALSE(report.complete);
  EXPECT_THAT(report.results, AllOf(Contains(IsVerified()), Contains(Ended(Status::failed, "timed out"))));
}

TEST_F(Faults, ACrashNamesItsCase) {
  EXPECT_THAT(run_case(midway("crash"), forty_sizes), Exits(128 + SIGILL, "ferry run: crashed in upload:aligned ("));
}

TEST_F(Faults, AFaultThatNeverStrikesFailsItsTest) {
  EXPECT_NONFATAL_FAILURE(std::ignore = sh(with_fault("fail", 1, "clFinish") + "ferry --version"), "never struck");
}

TEST_F(Faults, AKernelThatLeavesOutAGroupGivesNoFigure) {
  std::map<std::string, std::string> const flags_by_kernel{
      {"memory_read", "memory:read --size 1MiB"},
      {"memory_read_strided", "memory:read --size 1MiB --axis stride=3"},
      {"memory_write", "memory:write --size 1MiB"},
      {"memory_write_strided", "memory:write --size 1MiB --axis stride=3"},
      {"memory_triad", "memory:triad --size 1MiB"},
      {"memory_triad_strided", "memory:triad --size 1MiB --axis stride=3"},
      {"compute_fp32", "compute:fma --axis type=fp32"},
      {"compute_fp64", "compute:fma --axis type=fp64"},
      {"compute_int32", "compute:fma --axis type=int32"},
      {"compute_mixed", "compute:mixed --size 1MiB --axis intensity=2 --memory pinned"}};
  for (auto const& [kernel, flags] : flags_by_kernel) {
    EXPECT_THAT(run_case(with_fault("fewer", 1, kernel), "--test-case " + flags), Exits(1, "wrong data")) << kernel;
  }
}

TEST_F(Faults, AKernelThatLeavesOutATurnOfItsLoopGivesNoFigure) {
  // Each with the number of the parameter that counts its turns.
  std::vector<std::tuple<std::string, int, std::string>> const kernels{
      {"memory_read", 6, "memory:read --size 64MiB"},
      {"compute_fp32", 4, "compute:fma --axis type=fp32"},
      {"compute_int32", 4, "compute:fma --axis type=int32"},
      {"compute_mixed", 5, "compute:mixed --size 1MiB --axis intensity=2"}};
  for (auto const& [kernel, parameter, flags] : kernels) {
    auto const fault = with_fault("less", 1, fmt::format("{}.{}", kernel, parameter));
    EXPECT_THAT(run_case(fault, "--test-case " + flags), Exits(1, "wrong data")) << kernel;
  }
}

/// The numbers of the calls that have this name, counted from 1 among all.
std::vector<std::size_t> numbers_of(std::string const& name, std::vector<std::string> const& calls) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (calls[i] == name) numbers.push_back(i + 1);
  }
  return numbers;
}

TEST_F(Faults, AnErrorFreesNoMemoryUnderQueuedWork) {
  std::string const flags = "--test-case upload:aligned --method kernel --memory pinned";
  auto const calls = run_case(counting("fail"), flags).fault_calls();
  // The probe for kernels on host memory launches twice on pinned memory and twice on registered. Then come the
  // samples.
  auto const launches = numbers_of("clEnqueueNDRangeKernel", calls);
  ASSERT_GE(launches.size(), 5);
  for (auto number = launches[2] + 1; number < launches[4]; ++number) {
    auto const& call = calls[number - 1];
    if (call == "clSetKernelArg") continue;
    auto const outcome = run_case(with_fault("fail", number), flags);
    EXPECT_THAT(outcome.fault_calls(), ElementsAre(call));
    bool const may_be_clean_up = call == "clEnqueueUnmapMemObject" || call == "clFinish";
    if (may_be_clean_up && outcome.code == 0) continue;
    EXPECT_THAT(outcome, Exits(1, "Out of Resources")) << call;
  }
}

std::vector<std::string> every_case() {
  std::vector<std::string> lines{"--test-case upload:aligned --size 999 --method kernel --memory pinned",
                                 "--test-case download:aligned --size 999 --method map",
                                 "--test-case download:batch --size 99 --axis count=70 --method tuned"};
  std::map<std::string, std::string> const small{
      {"size", "1099"}, {"elements", "999"}, {"rows", "3"}, {"count", "3"}, {"intensity", "2"}};
  for (auto const& test : suites::everything().cases) {
    // A CPU has no matrix units.
    if (test.name == "compute:matrix") continue;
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
  [[nodiscard]] Outcome strike(std::string const& kind, std::size_t number) const {
    auto const fault = with_fault(kind, number);
    if (kind != "hang") return run_case(fault, GetParam());
    auto outcome = try_sh(case_command(fault, GetParam() + " --timeout 0.5"));
    if (!outcome.fault_log.empty()) return outcome;
    // On a busy machine a healthy call may take that long, and end the run before the fault strikes.
    return run_case(fault, GetParam() + " --timeout 10");
  }

  /// Strikes at every `step`th call that a counting run finds.
  void sweep(std::string const& kind, std::size_t step,
             std::function<void(Outcome const&, Report const&)> const& judge) const {
    auto const healthy = run_case(counting(kind), GetParam());  // which also compiles the kernels
    ASSERT_THAT(healthy, Exits(0));
    auto const calls = healthy.fault_calls().size();
    for (std::size_t number = 1; number <= calls && !HasFailure(); number += step) {
      auto const outcome = strike(kind, number);
      SCOPED_TRACE(Message() << outcome);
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
  sweep("fail", 1, judge);
  sweep("lose", 5, judge);
}

TEST_P(SlowSweep, AHangEndsTheRun) {
  sweep("hang", 13, [](Outcome const& outcome, Report const&) { EXPECT_THAT(outcome, Exits(1, "timed out")); });
}

TEST_P(SlowSweep, AWrongCopyGivesNoFigure) {
  if (GetParam().starts_with("--test-case host:copy ")) {
    // The CPU copies, so there is no call of the driver to strike.
    auto const outcome = try_sh(case_command(counting("drop"), GetParam()));
    EXPECT_THAT(outcome, Exits(0));
    EXPECT_THAT(outcome.fault_calls(), IsEmpty());
    return;
  }

  // A fault may also strike a copy that only prepares or checks, so not each is caught. Each timed one is.
  int caught = 0;
  for (auto const* const kind : {"drop", "short"}) {
    sweep(kind, 1, [&](Outcome const& outcome, Report const&) {
      EXPECT_THAT(outcome, AnyOf(Exits(0), Exits(1, "wrong data"), Exits(3, "skipped")));
      caught += outcome.code == 1 ? 1 : 0;
    });
  }
  EXPECT_GE(caught, 2);
}

}  // namespace
}  // namespace ferry::test
