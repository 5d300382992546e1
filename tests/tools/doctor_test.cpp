// The doctor's experiments, peers and burn-in, on PoCL.

#include "support/reports.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

class DoctorOnPocl : public Shell {
 protected:
  static constexpr char const* doctor = "ferry doctor --iterations 1 --warmup-iterations 0 --format json ";

  [[nodiscard]] Outcome burn(std::string const& fault, std::string const& flags) const {
    return sh(fault + doctor + "--device opencl:0 " + flags);
  }

  /// The messages of the findings with that code.
  static std::vector<std::string> findings_of(Outcome const& outcome, std::string const& code) {
    std::vector<std::string> messages;
    auto const json = outcome.json();
    for (auto const& finding : json["findings"]) {
      if (finding["code"] == code) messages.push_back(finding["message"]);
    }
    return messages;
  }

  /// The checkup before a burn-in makes fewer calls of any one kind.
  static constexpr std::size_t in_burn_in = 2000;
};

using SlowDoctorOnPocl = DoctorOnPocl;

TEST_F(DoctorOnPocl, ALowFigureIsInvestigatedAndTheFileGivesTheSameDiagnosis) {
  auto const outcome = sh(std::string(doctor) + "--device opencl:0 --min-upload 10000 --output r.json");
  EXPECT_THAT(outcome, Exits(1, "below-minimum"));
  auto const experiments = read_report(folder.path / "r.json").investigations.at(0).experiments;
  EXPECT_THAT(experiments, Contains(AllOf(Field(&Result::name, "host:copy"), IsVerified())));
  EXPECT_THAT(experiments, Contains(AllOf(Field(&Result::name, "upload:pages"), IsVerified())));
  auto const again = sh("ferry doctor r.json --min-upload 10000 --format json").json();
  EXPECT_THAT(again["judged"][0]["causes"], Not(IsEmpty()));
  EXPECT_EQ(again["judged"], outcome.json()["judged"]);
  EXPECT_EQ(again["findings"], outcome.json()["findings"]);
}

TEST_F(DoctorOnPocl, SeveralDevicesGetTheWholeMatrix) {
  auto const outcome = sh(std::string("POCL_DEVICES='pthread pthread pthread' ") + doctor +
                          "--device opencl:0,opencl:1,opencl:2 --output r.txt --output r.json");
  auto results = read_report(folder.path / "r.json").results;
  std::erase_if(results, [](Result const& result) { return result.peer.empty(); });
  EXPECT_THAT(results, AllOf(SizeIs(6), Each(IsVerified()))) << outcome;
  EXPECT_THAT(folder.read("r.txt"), HasSubstr("from \\ to"));
}

TEST_F(DoctorOnPocl, APeerLinkThatLosesDataIsNamed) {
  // The first two copies inside a device are device:copy's, and the one that brings the source home.
  auto const outcome = sh("POCL_DEVICES='pthread pthread' " + with_fault("short", 3, "clEnqueueCopyBuffer") + doctor +
                          "--device opencl:0,opencl:1");
  EXPECT_THAT(findings_of(outcome, "case-failed"), Contains(HasSubstr("The link from opencl:0 to opencl:1 fails")));
}

TEST_F(DoctorOnPocl, ItSaysWhatMemoryAndTypesItTested) {
  auto const outcome = burn("", "--output r.txt");
  EXPECT_THAT(outcome, Exits(0));
  EXPECT_THAT(outcome.json()["covers"], IsSupersetOf({"memory data", "every unit"}));
  EXPECT_THAT(folder.read("r.txt"), HasSubstr("256 MiB of memory; its compute units in shared memory, fp32, int32"));
}

TEST_F(DoctorOnPocl, AWrongSumOrAStuckBitFailsThePlainDoctor) {
  EXPECT_THAT(findings_of(burn(with_fault("skew", 1, "test_fp32"), ""), "case-failed"),
              ElementsAre(HasSubstr("in fp32, all units differ alike from the host")));
  // That is 90 MiB in.
  auto const stuck = burn(with_fault("stick", 3, "test_sweep"), "--output r.json");
  EXPECT_THAT(findings_of(stuck, "case-failed"), ElementsAre(HasSubstr("at address 0x5a00000: bit 3 is 1")));
  EXPECT_EQ(stuck.json()["judged"][0]["checks"]["all-memory"], "violated");
  EXPECT_THAT(sh("ferry compare r.json r.json"), Exits(1));
}

TEST_F(DoctorOnPocl, AFreezeOutsideATimedSampleCounts) {
  for (auto const* call : {"clCreateBuffer", "clBuildProgram"}) {
    EXPECT_THAT(findings_of(burn(with_fault("freeze", 1, call), ""), "stall"), Contains(HasSubstr("stood still")))
        << call;
  }
}

TEST_F(DoctorOnPocl, ABurnInRecordsEveryLoad) {
  auto const outcome = burn("", "--duration 1 --output r.json");
  EXPECT_THAT(outcome, Exits(0));
  auto const burn_in = read_report(folder.path / "r.json").burn_ins.at(0);
  EXPECT_TRUE(burn_in.finished);
  EXPECT_THAT(burn_in.periods.at(0).loads, SizeIs(3));
  EXPECT_THAT(burn_in.types, IsSupersetOf({"shared memory", "fp32", "fp64", "int32"}));
  EXPECT_EQ(burn_in.memory_bytes, 256U << 20U);
  EXPECT_GE(burn_in.periods.back().end, burn_in.planned);
}

TEST_F(SlowDoctorOnPocl, ABurnInCatchesOneFlippedBitInTenThousandCopies) {
  auto const outcome = burn(with_fault("flip", 5000, "clEnqueueWriteBuffer"), "--duration 20m");
  EXPECT_THAT(outcome, Exits(1, "wrong data after an upload at byte 1048576"));
}

TEST_F(SlowDoctorOnPocl, ABurnInCatchesACopyThatIsShortOrLeftOut) {
  EXPECT_THAT(burn(with_fault("short", in_burn_in, "clEnqueueWriteBuffer"), "--duration 20m"),
              Exits(1, "after an upload at byte 2097151"));
  EXPECT_THAT(burn(with_fault("drop", in_burn_in, "clEnqueueReadBuffer"), "--duration 20m"),
              Exits(1, "burn-in failed"));
}

TEST_F(DoctorOnPocl, ABurnInCatchesKernelsThatDoLess) {
  for (auto const& fault : {with_fault("fewer", 60, "test_sweep"), with_fault("fewer", 20, "test_fp32"),
                            with_fault("less", 20, "test_shared.6")}) {
    EXPECT_THAT(burn(fault, "--duration 5m"), Exits(1, "The burn-in failed")) << fault;
  }
}

TEST_F(DoctorOnPocl, ABurnInReportsOneFreeze) {
  auto const outcome = burn(with_fault("freeze", 100, "clEnqueueNDRangeKernel"), "--duration 5 --fail-on warn");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(findings_of(outcome, "stall"), ElementsAre(HasSubstr("stood still")));
}

TEST_F(SlowDoctorOnPocl, ALoadThatHangsDoesNotHideBehindTheOthers) {
  EXPECT_THAT(burn(with_fault("hang", 100, "clEnqueueNDRangeKernel"), "--duration 20m --timeout 15"),
              Exits(1, "load on opencl:0 timed out"));
}

TEST_F(DoctorOnPocl, AnInterruptedBurnInGivesItsVerdictSoFar) {
  auto const outcome =
      sh("ferry doctor --iterations 1 --device opencl:0 --duration 20m --output r.json & "
         "until grep -qs end_s r.json; do sleep 0.1; kill -0 $! || exit; done; kill -TERM $!; wait $!");
  EXPECT_THAT(outcome, Exits(143));
  EXPECT_THAT(outcome.out, HasSubstr("So far: "));
  EXPECT_THAT(sh("ferry doctor r.json"), Exits(3, "of 20 min"));
}

TEST_F(DoctorOnPocl, ExpectedHostsComeFromANumberOrAFile) {
  ASSERT_THAT(sh(std::string("mkdir out; FERRY_HOST=n1 ") + doctor + "--device opencl:0 --output out/n1.json"),
              Exits(0));
  folder.write("hosts", "n[1-3]\n");
  auto const outcome = sh("ferry doctor out --expect-hosts hosts --format bad-hosts");
  EXPECT_THAT(outcome, Exits(1, "host-missing"));
  EXPECT_EQ(outcome.out, "n2\nn3\n");
  folder.write("more", "N3\nn4\n");
  EXPECT_EQ(sh("ferry doctor out --expect-hosts hosts --expect-hosts more --format bad-hosts").out, "n2\nn3\nn4\n");
  EXPECT_THAT(sh("ferry doctor out --expect-hosts 1"), Exits(0));
  ASSERT_THAT(sh("ferry doctor out --expect-devices 2 --output again.json"), Exits(1));
  EXPECT_THAT(sh("ferry doctor again.json"), Exits(1, "1 of the 2 GPUs"));
  EXPECT_THAT(sh("ferry doctor out --expect-hosts absent"), Exits(2, "a number or a host file"));

  folder.write("out/n2.json", R"({"format": "ferry", )");
  EXPECT_EQ(sh("ferry doctor out --expect-hosts hosts --format bad-hosts").out, "n2\nn3\n")
      << "a file that was cut off";
  EXPECT_EQ(sh("mkdir none; ferry doctor none --expect-hosts hosts --format bad-hosts").out, "n1\nn2\nn3\n");
}

using PoclsBasicDevice = Shell;

TEST_F(PoclsBasicDevice, IsTimedWithoutAGate) {
  EXPECT_THAT(sh("POCL_DEVICES=basic ferry run --test-case device:copy --size 1MiB --iterations 4 --timeout 20"),
              Exits(0));
}

}  // namespace
}  // namespace ferry::test
