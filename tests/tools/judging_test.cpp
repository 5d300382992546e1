#include <ferry/report.hpp>
#include <ferry/results.hpp>

#include "report/data/json.hpp"
#include "support/reports.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

class Judging : public Shell {
 protected:
  void save(std::string const& name, std::vector<Result> results) const {
    folder.write(name, render_json(report_of(std::move(results))));
  }
  static constexpr char const* quick = "bm_copy_buffer --test-case 'upload:*' --iterations 10 --warmup-iterations 0 ";
};

TEST_F(Judging, CompareHasTheContractsFieldsAndExitCodes) {
  save("a.json", {measured("upload:aligned", 50)});
  save("slow.json", {measured("upload:aligned", 40)});
  save("noisy.json", {measured("upload:aligned", 50, 1U << 28U, "pinned", 0.4)});
  save("other.json", {measured("download:aligned", 50)});
  auto const outcome = sh("ferry compare a.json - --format json <slow.json");
  EXPECT_THAT(outcome, Exits(1, "1 slower"));
  auto const row = outcome.json()["rows"][0];
  for (auto const* key : {"case", "axes", "device_a", "device_b", "ratio", "ci_low", "ci_high"})
    EXPECT_TRUE(row.contains(key)) << key;
  EXPECT_EQ(row["change"], "slower");
  EXPECT_THAT(sh("ferry compare a.json slow.json --threshold 30%"), Exits(0));
  EXPECT_THAT(sh("ferry compare a.json noisy.json"), Exits(0));
  EXPECT_THAT(sh("ferry compare a.json noisy.json --fail-on inconclusive"), Exits(1, "inconclusive"));
  EXPECT_THAT(sh("ferry compare a.json other.json"), Exits(3, "in common"));
  EXPECT_THAT(sh("ferry compare a.json absent.json"), Exits(2, "absent.json"));
  EXPECT_THAT(sh("ferry compare a.json slow.json --output a.json"), Exits(2, "would replace the input"));
}

TEST_F(Judging, ABurnInIsComparedByItsLoadsMeanRates) {
  auto report = report_of({measured("upload:aligned", 50)});
  folder.write("none.json", render_json(report));
  auto const save_burn_in = [&](std::string const& name, int good_periods, std::string const& failure = "") {
    BurnIn burn_in{.device = "cuda:0", .planned = Seconds(600), .finished = failure.empty(), .failure = failure};
    for (int i = 0; i < 24; ++i) {
      Period::Progress const progress{.rounds = 1000, .amount = i < good_periods ? 1e13 : 0.35e13};
      burn_in.periods.push_back(
          {.end = Seconds(25 * (i + 1)),
           .loads = {{Load::link, progress}, {Load::memory, progress}, {Load::arithmetic, progress}}});
    }
    report.burn_ins = {burn_in};
    folder.write(name, render_json(report));
  };
  save_burn_in("good.json", 24);
  save_burn_in("slow.json", 0);
  save_burn_in("fading.json", 16);
  save_burn_in("wrong.json", 24, "wrong data");
  EXPECT_THAT(sh("ferry compare good.json good.json --fail-on inconclusive"), Exits(0));
  EXPECT_THAT(sh("ferry compare good.json slow.json"), Exits(1, "3 slower"));
  EXPECT_THAT(sh("ferry compare good.json fading.json"), Exits(1, "3 slower"));
  EXPECT_THAT(sh("ferry compare good.json wrong.json"), Exits(1, "3 failed"));
  EXPECT_THAT(sh("ferry compare good.json none.json"), Exits(3, "inconclusive: 3 missing"));
  EXPECT_THAT(sh("ferry compare none.json good.json"), Exits(0));
}

TEST_F(Judging, WhatBLacksIsNoPass) {
  auto const upload = measured("upload:aligned", 50);
  auto download = measured("download:aligned", 50);
  save("both.json", {upload, download});
  save("one.json", {upload});
  save("skipped.json", {upload, troubled(download, Status::skipped, "out of memory")});
  auto const outcome = sh("ferry compare both.json one.json");
  EXPECT_THAT(outcome, Exits(3, "inconclusive: 1 missing, 1 same, at a threshold of 5%; the first is download"));
  EXPECT_THAT(outcome.out, HasSubstr("B lacks 1 figure"));
  EXPECT_THAT(sh("ferry compare both.json skipped.json"), Exits(3, "inconclusive"));
  EXPECT_THAT(sh("ferry compare both.json one.json --fail-on inconclusive"), Exits(1));
  EXPECT_THAT(sh("ferry compare one.json both.json --fail-on inconclusive"), Exits(0));

  auto two_gpus = report_of({upload, upload});
  two_gpus.devices.emplace_back(DeviceInfo(two_gpus.devices[0])).id = "cuda:1";
  two_gpus.results[1].device = "cuda:1";
  folder.write("two.json", render_json(two_gpus));
  EXPECT_THAT(sh("ferry compare two.json one.json"), Exits(3, "on cuda:1"));
  EXPECT_THAT(sh("ferry compare two.json one.json --a-device cuda:0 --fail-on inconclusive"), Exits(0));

  download.imported = true;
  save("other-tool.json", {upload, download});
  auto const unlike = sh("ferry compare other-tool.json one.json --format json");
  EXPECT_THAT(unlike, Exits(0));
  EXPECT_EQ(unlike.json()["verdict"], "inconclusive");
}

TEST_F(Judging, ASubsetOfABaselineSaysWhatItLeavesOut) {
  std::string const run = "bm_copy_buffer --iterations 10 --warmup-iterations 0 ";
  ASSERT_THAT(sh(run + "--size 4KiB,8KiB --output base.json"), Exits(0));
  auto base = read_report(folder.path / "base.json");
  for (auto& result : base.results) {
    result.repetitions.assign(10, Seconds(1e3));
    result.time = Times{.p50 = Seconds(1e3)};
  }
  folder.write("base.json", render_json(base));

  auto const some_cases = sh(run + "--size 4KiB,8KiB --test-case 'upload:*' --baseline base.json");
  EXPECT_THAT(some_cases, Exits(0));
  EXPECT_THAT(some_cases.out, HasSubstr("pass: 4 faster, at a threshold of 5%; 4 figures of A not selected"));
  EXPECT_THAT(sh(run + "--baseline base.json"), Exits(3, "missing"));
  auto const some_sizes = sh(run + "--size 4KiB --baseline base.json");
  EXPECT_THAT(some_sizes, Exits(0));
  EXPECT_THAT(some_sizes.out, AllOf(HasSubstr("inconclusive: 4 missing"), HasSubstr("B lacks 4 figures")));
}

TEST_F(Judging, AReportOfSeveralFilesOpensWithAScorecard) {
  save("a.json", {measured("upload:aligned", 50)});
  save("b.json", {measured("upload:aligned", 25)});
  EXPECT_THAT(sh("ferry report a.json b.json").out,
              AllOf(StartsWith("Scorecard of 2 devices"), HasSubstr("a/cuda:0 best suits large transfers (upload).")));
  EXPECT_THAT(sh("ferry report a.json").out, Not(HasSubstr("Scorecard")));
}

TEST_F(Judging, EveryFormatSaysWhatAnInconclusiveRowCouldHaveShown) {
  save("a.json", {measured("upload:aligned", 50)});
  save("noisy.json", {measured("upload:aligned", 50, 1U << 28U, "pinned", 0.2)});
  auto const in = [&](std::string const& format) { return sh("ferry compare a.json noisy.json --format " + format); };
  auto const row = in("json").json()["rows"][0];
  auto const detectable = row["detectable"].get<double>();
  EXPECT_GT(detectable, row["ci_high"].get<double>() - 1);
  EXPECT_EQ(row["advice"], "sample B for longer (--max-time)");
  EXPECT_THAT(in("csv").out, HasSubstr(fmt::format("inconclusive,{},sample B", detectable)));
  for (auto const* format : {"table", "markdown", "html"}) {
    EXPECT_THAT(in(format).out, AllOf(HasSubstr(fmt::format("+{:.0f}%", 100 * detectable)), HasSubstr("sample B")));
  }
}

TEST_F(Judging, RoundingTakesNoFigureAcrossTheThreshold) {
  save("a.json", {measured("upload:aligned", 50, 4096, "pinned", 0)});
  save("b.json", {measured("upload:aligned", 50 / 1.0503, 4096, "pinned", 0)});
  EXPECT_THAT(sh("ferry compare a.json b.json").out, ContainsRegex("1.0503 +1.0503–1.0503 +slower"));
}

TEST_F(Judging, ARunThatDidNotCompleteFailsAndSaysWhy) {
  auto crashed = report_of({measured("upload:aligned", 50)});
  save("a.json", crashed.results);
  crashed.complete = false;
  folder.write("b.json", render_json(crashed));
  EXPECT_THAT(sh("ferry compare a.json b.json"), Exits(1, "a run of B ended badly"));
}

TEST_F(Judging, ABaselineOfAFasterMachineFailsNothing) {
  ASSERT_THAT(sh(quick + std::string("--output base.json")), Exits(0));
  auto base = read_report(folder.path / "base.json");
  for (auto& result : base.results) {
    result.repetitions.assign(10, Nanoseconds(1));
    result.time = Times{.p50 = Nanoseconds(1)};
    result.yardstick.at(YardstickPart::cores) = Nanoseconds(1e-9);
  }
  base.devices[0].driver = "an older one";
  folder.write("base.json", render_json(base));
  auto const outcome = sh(quick + std::string("--baseline base.json"));
  EXPECT_THAT(outcome, Exits(0));
  EXPECT_THAT(outcome.out, HasSubstr("2 inconclusive, at a threshold of 5%; the machine itself changed"));
}

TEST_F(Judging, AGpuThatGotSlowerIsNotExcusedInSilence) {
  auto const write = [&](std::string const& name, double gb_per_s, YardstickPart part) {
    auto report = report_of({measured("upload:aligned", gb_per_s, 1'000'000, "pageable", 0)});
    report.results[0].yardstick[part] = Nanoseconds(1e6 / gb_per_s);
    folder.write(name, render_json(report));
  };
  for (auto const& [part, code] : {std::pair{YardstickPart::link, 3}, {YardstickPart::host_copy, 0}}) {
    write("a.json", 20, part);
    write("b.json", 10, part);
    EXPECT_THAT(sh("ferry compare a.json b.json"), Exits(code));
    EXPECT_THAT(sh("ferry compare b.json a.json"), Exits(0));
  }
}

TEST_F(Judging, CriteriaNeedABaseline) {
  EXPECT_THAT(sh(quick + std::string("--threshold 1%")), Exits(2, "need --against or a --baseline"));
}

TEST_F(Judging, TheDoctorTakesNoYardstickThatCouldExcuseAMachine) {
  ASSERT_THAT(sh("ferry doctor --iterations 1 --warmup-iterations 0 --device opencl:0 --output r.json"), Exits(0));
  EXPECT_THAT(folder.read("r.json"), AllOf(HasSubstr("repetitions_ns"), Not(HasSubstr("yardstick"))));
}

TEST_F(Judging, AComparisonToSendOpensWithItsVerdictAndNamesItsSides) {
  save("a.json", {measured("upload:aligned", 50), measured("download:aligned", 50)});
  save("b.json", {measured("upload:aligned", 40), measured("download:aligned", 50)});
  auto const text = sh("ferry compare a.json b.json --format markdown --output page.html").out;
  EXPECT_THAT(text,
              AllOf(StartsWith("### Verdict"), HasSubstr("B is b.json: 1 run on node1"), HasSubstr("Made-up GPU")));
  EXPECT_THAT(folder.read("page.html"), HasSubstr("upload:aligned 256 MiB, pinned: 1.25</span>"));
}

TEST_F(Judging, ManyNewRowsAreCountedAndNotListed) {
  std::vector<Result> sweep;
  sweep.reserve(12);
  for (std::uint64_t size = 1; size <= 12; ++size) sweep.push_back(measured("upload:aligned", 50, size));
  save("one.json", {sweep[0]});
  save("sweep.json", sweep);
  EXPECT_THAT(sh("ferry compare one.json sweep.json").out, AllOf(HasSubstr("11 new rows"), Not(HasSubstr("12 B"))));
}

TEST_F(Judging, ABaselineFailsWhatStaysSlowerOrGone) {
  ASSERT_THAT(sh(quick + std::string("--output base.json")), Exits(0));
  auto base = read_report(folder.path / "base.json");
  auto const against = [&](Nanoseconds time, std::string const& flags = {}) {
    for (auto& result : base.results) {
      result.repetitions.assign(10, time);
      result.time = Times{.p50 = time};
    }
    folder.write("base.json", render_json(base));
    return sh(quick + flags + " --baseline base.json");
  };
  EXPECT_THAT(against(Seconds(1e3)), Exits(0));
  auto const slower = against(Nanoseconds(1e-9));
  EXPECT_THAT(slower, Exits(1, "2 slower"));
  EXPECT_THAT(slower.out, HasSubstr("two more measurements"));

  base.results.push_back(base.results[0]);
  base.results.back().name = "download:aligned";
  EXPECT_THAT(against(Seconds(1e3)), Exits(0)) << "it is not selected";
  base.results.back().name = "upload:removed";
  EXPECT_THAT(against(Seconds(1e3)), Exits(1, "upload:removed"));
  base.results.back() = base.results[0];
  base.results.back().axes[1].second = "write-combined";
  EXPECT_THAT(against(Seconds(1e3), "--memory pageable,write-combined"), Exits(1, "1 missing"));
}

TEST_F(Judging, CheckingEverySampleIsListedAsADifference) {
  ASSERT_THAT(sh(quick + std::string("--check-every --output base.json")), Exits(0));
  EXPECT_THAT(sh(quick + std::string("--baseline base.json")).out, ContainsRegex("checks +every sample +as usual"));
}

TEST_F(Judging, ABaselineFailsADeviceAPeerOrAClockThatIsGone) {
  std::string const run = "ferry run --size 4KiB --iterations 1 --warmup-iterations 0 --test-case upload:aligned";
  std::string const two = "POCL_DEVICES='pthread pthread' ";
  ASSERT_THAT(sh(two + run + " --device all --output devices.json"), Exits(0));
  EXPECT_THAT(sh(run + " --device Portable --baseline devices.json"), Exits(1, "on opencl:1"));
  EXPECT_THAT(sh(run + " --device opencl:0 --baseline devices.json").err, Not(HasSubstr("on opencl:1")));
  EXPECT_THAT(sh("sed -i 's/opencl:1/cuda:0/g; /cuda:0/s/opencl/cuda/' devices.json; " + run +
                 " --backend all --baseline devices.json"),
              Exits(1, "on cuda:0"));

  ASSERT_THAT(sh(two + run + ",peer:copy --output peers.json"), Exits(0));
  EXPECT_THAT(sh(run + ",peer:copy --baseline peers.json"), Exits(1, "the first is peer:copy"));

  ASSERT_THAT(sh(run + ",download:aligned --output r.json"), Exits(0));
  EXPECT_THAT(sh(R"(sed -i '/"case":"down/s/"host"/"device"/' r.json; )" + run + ",download:aligned --baseline r.json"),
              Exits(1, "the first is download:aligned"));
}

TEST_F(Judging, TheDoctorNeverPassesAMachineWithoutAGpu) {
  std::string const doctor = "ferry doctor --iterations 1 --warmup-iterations 0 ";
  EXPECT_THAT(sh(doctor + "--output r.json"), Exits(3, "unknown"));
  EXPECT_THAT(sh("ferry doctor r.json"), Exits(3, "unknown"));
  EXPECT_THAT(sh("ferry doctor r.json --device opencl:0"), Exits(0));
  EXPECT_THAT(sh("ferry doctor r.json --device opencl:0 --min-upload 999999"), Exits(1, "below-minimum"));
  EXPECT_EQ(sh(doctor + "--device opencl:0 --format json").json()["verdict"], "pass");
  EXPECT_THAT(sh("OCL_ICD_VENDORS=$PWD ferry doctor"), Exits(3, "unknown"));
  EXPECT_THAT(sh("OCL_ICD_VENDORS=$PWD ferry doctor --expect-devices 1"), Exits(1, "device-missing"));
}

TEST_F(Judging, TheDoctorPassesNothingThatItWasKeptFromChecking) {
  std::string const doctor = "ferry doctor --device opencl:0 --iterations 1 --warmup-iterations 0 ";
  EXPECT_THAT(sh(doctor + "--no-check --output r.json"), Exits(3, "was not verified"));
  EXPECT_THAT(sh("ferry doctor r.json --device opencl:0"), Exits(3, "was not verified"));
  EXPECT_THAT(sh(doctor + "--link gen5x16"), Exits(3, "has no link"));
}

TEST_F(Judging, TheDoctorAnswersPastedOutput) {
  folder.write("pasted.txt", source_file("tests/data/nvbandwidth.txt"));
  auto const outcome = sh("ferry doctor pasted.txt --link gen4x16 --format json");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.json()["findings"][0]["code"], "below-ceiling");
  EXPECT_EQ(outcome.json()["findings"][0]["device"], "cuda:1");
  EXPECT_THAT(sh("ferry doctor pasted.txt").out, HasSubstr("fits a healthy Gen4 x16"));
  EXPECT_THAT(sh("ferry doctor pasted.txt --link gen4x16 --device cuda:0"), Exits(0));
}

TEST_F(Judging, TheDoctorSaysWhatItCouldNotJudgeInEveryFormat) {
  save("a.json", {measured("upload:aligned", 25)});
  std::string const doctor = "ferry doctor a.json --link PCIe4.0x16 --min-upload '20 GB/s' ";
  auto const text = sh(doctor);
  EXPECT_THAT(text, Exits(3, "No large download"));
  EXPECT_THAT(text.out, AllOf(HasSubstr("Held: data; upload;"), ContainsRegex("\ndownload +a large pinned download")));

  auto const json = sh(doctor + "--format json").json();
  EXPECT_EQ(json["judged"][0]["checks"]["upload"], "held");
  EXPECT_EQ(json["judged"][0]["checks"]["download"], "not-judged");
  EXPECT_EQ(json["needs"].size(), json["judged"][0]["checks"].size());
  EXPECT_THAT(sh(doctor + "--format prometheus").out, HasSubstr(R"({check="download",outcome="not-judged"} 1)"));
  EXPECT_THAT(sh(doctor + "--format csv").out, HasSubstr("No large download"));
}

TEST_F(Judging, SavedDevicesAreNamedAsLiveOnesAre) {
  save("a.json", {measured("upload:aligned", 25), measured("download:aligned", 25)});
  std::string const doctor = "ferry doctor a.json --link gen4x16 ";
  for (std::string const name : {"CUDA:0", "made-up"}) {
    EXPECT_THAT(sh(doctor + "--device " += name), Exits(0));
    EXPECT_THAT(sh("ferry compare a.json a.json --a-device " + name), Exits(0));
  }
  EXPECT_THAT(sh(doctor + "--device ALL"), Exits(0));
  EXPECT_THAT(sh(doctor + "--device cuda:0,cuda:7"), Exits(3, "'cuda:7'; choose from:\n  cuda:0  Made-up GPU"));
  EXPECT_THAT(sh(doctor + "--device 0"), Exits(3, "no saved device"));
  EXPECT_THAT(sh(doctor + "--backend opencl"), Exits(0, "--backend has no effect"));
}

TEST_F(Judging, ASideAThatWasCutShortGuardsNothing) {
  auto run = report_of({measured("upload:aligned", 50)});
  folder.write("whole.json", render(run, {Format::json}));
  run.complete = false;
  folder.write("cut.json", render(run, {Format::json}));
  EXPECT_THAT(sh("ferry compare cut.json whole.json"), Exits(3, "a run of A ended badly"));
}

TEST_F(Judging, GbenchHasARowForEachRepetitionAndNoBackend) {
  save("a.json", {measured("upload:aligned", 50, 4096)});
  auto const rows = sh("ferry report a.json --format gbench").json()["benchmarks"];
  ASSERT_EQ(rows.size(), 10);
  EXPECT_EQ(rows[0]["name"], "upload:aligned/size:4096/memory:pinned/offset:0/method:driver");
  EXPECT_NEAR(rows[0]["real_time"].get<double>(), 81.76, 0.01);
  EXPECT_EQ(rows[0]["time_unit"], "ns");
  EXPECT_TRUE(rows[0].contains("cpu_time"));
}

}  // namespace
}  // namespace ferry::test
