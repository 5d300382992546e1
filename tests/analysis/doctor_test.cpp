#include <ferry/doctor.hpp>

#include "support/matchers.hpp"
#include "support/reports.hpp"

namespace ferry::test {
namespace {

Report gpu(double upload, double download, LinkSpeed link = {4, 16}, LinkSpeed max = {4, 16}, LinkSpeed offered = {}) {
  auto report = report_of({measured("upload:aligned", upload), measured("download:aligned", download)});
  report.devices[0].link = Link{link, max, true, false, {{"0000:01:00.0", link, offered}}};
  return report;
}

Report with(Report report, std::vector<Result> const& more) {
  report.results.insert(report.results.end(), more.begin(), more.end());
  return report;
}

/// "warn: warn below-ceiling, info pageable".
std::string judged(std::vector<Report> const& reports, Expectations const& expected = {}) {
  Doctor doctor(expected);
  for (auto const& report : reports) doctor.add(report);
  auto const diagnosis = doctor.diagnose();
  std::string text(name_of(diagnosis.verdict));
  for (auto const& finding : diagnosis.findings) {
    EXPECT_THAT(finding.advice, Not(IsEmpty())) << name_of(finding.code);
    text += fmt::format("{} {} {}", &finding == diagnosis.findings.data() ? ":" : ",", name_of(finding.severity),
                        name_of(finding.code));
    if (diagnosis.hosts > 1) text += " " + finding.host;
  }
  return text;
}

TEST(Doctor, HealthyMachinesPass) {
  EXPECT_EQ(judged({gpu(12, 13, {3, 16}, {3, 16})}), "pass");
  EXPECT_EQ(judged({gpu(25, 26)}), "pass");
  EXPECT_EQ(judged({gpu(55, 57, {5, 16}, {5, 16})}), "pass");
}

TEST(Doctor, HoldsLargePinnedCopiesAgainstTheCeiling) {
  EXPECT_EQ(judged({gpu(41.6, 55, {5, 16}, {5, 16})}), "warn: warn below-ceiling");
  EXPECT_EQ(judged({gpu(12, 26)}), "fail: fail below-ceiling");
  EXPECT_EQ(judged({gpu(25, 3000)}), "fail: fail above-ceiling");
}

TEST(Doctor, ANarrowLinkIsJudgedByWhatIsKnownOfIt) {
  EXPECT_EQ(judged({gpu(13, 13, {4, 8})}), "warn: warn link-width");
  EXPECT_EQ(judged({gpu(13, 13, {4, 8}, {4, 16}, {4, 8})}), "pass: info link-width");
  EXPECT_EQ(judged({gpu(13, 13, {3, 16}, {4, 16}, {4, 16})}), "warn: warn link-generation");
  EXPECT_EQ(judged({gpu(13, 13, {4, 8})}, {.link = LinkSpeed{4, 16}}), "fail: fail link-width");
  EXPECT_EQ(judged({gpu(13, 13, {4, 8})}, {.link = LinkSpeed{4, 8}}), "pass: info link-width");
}

TEST(Doctor, ARunThatEndedEarlyShowsNoDeviceHealthyAndItsTroubleIsSaidOnce) {
  auto hung = gpu(25, 26);
  hung.context.trouble = {"no-response", "It gave no answer."};
  Doctor doctor;
  doctor.add(hung);
  doctor.add(hung);
  EXPECT_THAT(doctor.diagnose().devices, Each(Field(&JudgedDevice::verdict, Verdict::unknown)));
  EXPECT_THAT(doctor.diagnose().findings, SizeIs(1));
}

TEST(Doctor, AHangOnAnotherDeviceLeavesTheNamedOneUnknown) {
  auto hung = with(gpu(25, 26), {troubled(measured("upload:aligned", 1), Status::failed, "timed out")});
  hung.devices.push_back({.id = "cuda:1"});
  hung.results.back().device = "cuda:1";
  hung.complete = false;
  EXPECT_EQ(judged({hung}, {.selectors = {"cuda:0"}}), "unknown: info not-measured");
}

TEST(Doctor, AnIdleLinkIsNoFindingAndSettlesNothing) {
  auto idle = gpu(25, 26);
  idle.devices[0].link = Link{{1, 16}, {4, 16}, false};
  EXPECT_EQ(judged({idle}), "unknown: info link-unknown");
  EXPECT_EQ(judged({idle}, {.link = LinkSpeed{4, 16}}), "pass");
  EXPECT_EQ(judged({idle}, {.min_upload = 20}), "pass");
  EXPECT_EQ(judged({idle}, {.min_download = 30}), "fail: fail below-minimum");
}

TEST(Doctor, PageableAndSmallCopiesAreNeverJudgedAgainstTheLink) {
  auto report = gpu(25, 26);
  report.results = {measured("upload:aligned", 4, 1U << 28U, "pageable"), measured("upload:aligned", 0.5, 4096)};
  EXPECT_EQ(judged({report}), "unknown: info not-measured");
}

TEST(Doctor, DevicesWithoutPcieHaveNoCeiling) {
  auto report = gpu(370, 295, {4, 1});
  report.devices[0].name = "NVIDIA GH200 480GB";
  EXPECT_EQ(judged({report}), "pass");
  report.devices[0] = {.id = "cuda:0", .kind = DeviceKind::integrated};
  EXPECT_EQ(judged({report}), "pass");
}

TEST(Doctor, ACpuPassesOnlyWhenAskedFor) {
  auto report = gpu(5, 5);
  report.devices[0] = {.id = "cuda:0", .kind = DeviceKind::cpu};
  EXPECT_EQ(judged({report}), "unknown: info no-gpu");
  EXPECT_EQ(judged({report}, {.devices = 1}), "fail: fail device-missing");
  EXPECT_EQ(judged({report}, {.selectors = {"cuda:0"}}), "pass");
}

TEST(Doctor, HabitsAreInformation) {
  auto const report =
      with(gpu(25, 26), {measured("upload:aligned", 4, 1U << 28U, "pageable"), measured("download:misaligned", 1.69),
                         measured("upload:aligned", 0.5, 4096), measured("upload:aligned", 8, 65536),
                         measured("upload:aligned", 23, 1U << 20U)});
  EXPECT_EQ(judged({report}), "pass: info pageable, info misaligned, info small-transfer");
}

TEST(Doctor, AFarNodeCountsOnlyWhereItCosts) {
  auto const far = [](double rate) {
    auto report = with(gpu(25, 26), {measured("upload:aligned", rate)});
    report.devices[0].numa_node = 0;
    report.results.back().axes.emplace_back("numa", 1U);
    return report;
  };
  EXPECT_EQ(judged({far(6)}), "pass: info far-numa");
  EXPECT_EQ(judged({far(24)}), "pass");
}

TEST(Doctor, SeesNoOverlapAndASharedLink) {
  EXPECT_EQ(judged({with(gpu(25, 26), {measured("duplex:both", 27)})}), "pass: info no-overlap");
  EXPECT_EQ(judged({with(gpu(25, 26), {measured("duplex:both", 40)})}), "pass");
  auto all = measured("all:upload", 26);
  all.parts = {{"a", "cuda:0", 13, 25}, {"b", "cuda:1", 13, 25}};
  EXPECT_EQ(judged({with(gpu(25, 26), {all})}), "pass: info shared-link");
}

TEST(Doctor, SaysWhenAReadingCannotBeTrusted) {
  auto report = gpu(12, 26);
  report.results[0] = measured("upload:aligned", 12, 1U << 28U, "pinned", 0.2);
  report.devices[0].other_processes = 1;
  report.devices[0].throttling = {"heat"};
  EXPECT_EQ(judged({report}), "warn: warn below-ceiling, warn noisy, warn busy, warn throttled");
}

TEST(Doctor, FailuresAndUnseenGpusAreFindings) {
  EXPECT_EQ(judged({with(gpu(25, 26), {troubled(measured("device:copy", 1), Status::failed, "wrong")})}),
            "fail: fail case-failed");
  auto report = gpu(25, 26);
  report.context.unseen_gpus = {{"0000:81:00.0", "AMD"}};
  EXPECT_EQ(judged({report}), "warn: warn device-missing");
  report = gpu(25, 26);
  report.complete = false;
  EXPECT_EQ(judged({report}), "unknown: info not-measured");
}

TEST(Doctor, AFewBadDevicesCannotDragTheirPeers) {
  std::vector<Report> fleet;
  for (auto const rate : {27.9, 28.1, 22.4, 28.0, 22.5, 27.5, 28.3}) {
    fleet.push_back(gpu(rate, 26));
    fleet.back().context.host = fmt::format("n{}", fleet.size());
  }
  EXPECT_EQ(judged(fleet), "warn: warn outlier n3, warn outlier n5");
  fleet[2].devices[0].name = fleet[4].devices[0].name = "Another model";
  EXPECT_EQ(judged(fleet), "pass");
  fleet[0].devices.clear();
  fleet[0].results.clear();
  EXPECT_EQ(judged(fleet), "fail: fail device-missing n1");
}

}  // namespace
}  // namespace ferry::test
