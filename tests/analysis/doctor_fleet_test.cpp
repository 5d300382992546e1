#include <functional>
#include <random>

#include <ferry/files.hpp>
#include <ferry/report.hpp>

#include "analysis/doctoring.hpp"
#include "results/merge.hpp"
#include "support/folder.hpp"

namespace ferry::test {
namespace {

std::size_t outliers_among(std::vector<Report> const& reports) {
  auto const findings = diagnosis_of(reports, {.link = LinkSpeed{5, 16}}).findings;
  return static_cast<std::size_t>(std::ranges::count(findings, FindingCode::outlier, &Finding::code));
}

Report without_host(Report report) {
  report.context.host.clear();
  for (auto& device : report.devices) device.uuid.clear();
  return report;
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

TEST(Doctor, ARunThatEndedBeforeItListedDevicesSaysNothingOfTheirNumber) {
  Report const died{.context = {.host = "b"}};
  EXPECT_EQ(judged({node({55}, "a"), died}), "unknown: info not-measured b");
  EXPECT_EQ(judged({node({55}, "b"), died}), "unknown: info not-measured");
}

TEST(Doctor, AnOutlierIsATenthBelowTheNorm) {
  EXPECT_EQ(outliers_among({node({55, 55, 55, 49.6})}), 0);
  EXPECT_EQ(outliers_among({node({55, 55, 55, 49.4})}), 1);
  EXPECT_EQ(outliers_among({node({55, 49.6})}), 0);
  EXPECT_EQ(outliers_among({node({55, 49.4})}), 1);
}

TEST(Doctor, MostOfAGroupMayBeBad) {
  EXPECT_EQ(outliers_among({node({45.5, 45.6, 45.4, 46, 45, 55.3, 55, 55.1})}), 5);
  EXPECT_EQ(outliers_among({node({45.5, 45.6, 45.4, 46, 45, 46.7, 46.5, 55.1})}), 7);
  EXPECT_EQ(outliers_among({node({47, 47, 47, 47, 47, 47, 47, 55.1})}), 0);
  EXPECT_EQ(outliers_among({node({55.3, 55.3, 55.3, 52, 49, 46, 45.5, 45.5})}), 4);
  auto const fast_among_100 = [](std::size_t fast) {
    std::vector rates(100, 46.0);
    std::fill_n(rates.begin(), fast, 55);
    return outliers_among({node(rates)});
  };
  EXPECT_EQ(fast_among_100(5), 95);
  EXPECT_EQ(fast_among_100(3), 0);
}

TEST(Doctor, AHealthySpreadHasNoOutliers) {
  EXPECT_EQ(outliers_among({node({57, 54, 51, 48, 45})}), 0);
  std::mt19937 random(1);  // NOLINT(cert-msc*): seeded on purpose
  std::normal_distribution rate(52.0, 1.0);
  std::vector<Report> fleet(200);
  for (std::size_t i = 0; i < fleet.size(); ++i) fleet[i] = node({rate(random), rate(random)}, std::to_string(i));
  EXPECT_EQ(judged(fleet), "pass");
}

TEST(Doctor, DevicesWithoutANameAreHeldAgainstEachOther) {
  auto report = node({55, 55, 46});
  for (auto& device : report.devices) device.name.clear();
  EXPECT_EQ(judged({report}), "warn: warn outlier cuda:2");
}

TEST(Doctor, AKernelsUploadIsNoOutlierAmongTheDrivers) {
  auto kernel = node({55}, "b");
  kernel.results[0] = by_kernel(measured("upload:aligned", 36));
  EXPECT_EQ(judged({node({55}, "a"), kernel}), "pass");
}

TEST(Doctor, OnlyAFewOnASlowerLinkOrOfTheSameSizeAreOutliers) {
  auto const gen4 = [](char const* host) {
    auto report = gpu(26, 26, {4, 16}, {5, 16}, {4, 16});
    report.context.host = host;
    return report;
  };
  EXPECT_EQ(judged({node({55}, "a"), gen4("b"), gen4("c")}),
            "warn: warn unlike-peers a, info link-generation b, info link-generation c");
  EXPECT_THAT(judged({node({55, 55}, "a"), gen4("b")}, {.devices = 1}), StartsWith("warn: warn outlier b"));

  auto small = node({55}, "b");
  small.results[0] = measured("upload:aligned", 48, 1U << 24U);
  EXPECT_EQ(judged({node({55}, "a"), small}), "pass");
}

TEST(Doctor, MachinesThatAreOnlyReportedTogetherMayDifferInTheirNumberOfGpus) {
  auto const report = merge({{"server.json", node({55, 55}, "server")}, {"desk.json", node({55}, "desk")}});
  EXPECT_EQ(judged({report}), "fail: fail device-missing desk");
  EXPECT_THAT(findings_in(report), IsEmpty());
}

TEST(Doctor, AGpuThatOneRunLacksIsMissing) {
  auto const before = node({55, 55, 55});
  auto const after = node({55, 55});
  EXPECT_EQ(judged({before, after}), "warn: warn device-missing");
  EXPECT_EQ(judged({after, before}, {.devices = 3}), "fail: fail device-missing");
  EXPECT_EQ(judged({before, node({55})}, {.devices = 3}), "pass");
}

TEST(Doctor, ANewCardInAnOldSlotAddsNoGpu) {
  auto repaired = node({55, 55});
  repaired.devices[1].uuid = "new";
  EXPECT_EQ(judged({node({55, 55}), repaired, node({55, 55}, "b")}), "pass");
  EXPECT_EQ(judged({node({55, 55}), repaired}, {.devices = 3}), "fail: fail device-missing");
}

TEST(Doctor, NamesakesAreToldApartInAnyOrder) {
  auto const rank = [](std::size_t gpu) {
    auto report = node({55}, "localhost", "a" + std::to_string(gpu));
    report.devices[0].pci = node({55, 55}).devices[gpu].pci;
    return report;
  };
  EXPECT_EQ(judged({rank(0), node({55, 55}, "localhost", "b"), rank(1)}, {.devices = 2}), "pass");

  auto elsewhere = node({55, 55}, "localhost", "b");
  for (auto& device : elsewhere.devices) device.pci[0] = '1';
  EXPECT_EQ(diagnosis_of({node({55, 55}, "localhost", "a"), elsewhere}).hosts, 2);
}

TEST(Doctor, ADuplicateCountsOnce) {
  auto const slow = node({45.5, 45.5}, "slow");
  EXPECT_EQ(judged({node({55, 55}, "good"), slow, slow, slow}), "warn: warn outlier slow, warn outlier slow");
  EXPECT_EQ(judged({slow, slow}, {.devices = 4}), "fail: fail device-missing");

  auto dated = without_host(slow);
  dated.context.date = "2026-05-02T10:00:00Z";
  auto const pasted = diagnosis_of({dated, without_host(node({55, 55})), dated});
  EXPECT_EQ(pasted.hosts, 2);
  EXPECT_THAT(pasted.devices, SizeIs(4));
  EXPECT_THAT(pasted.notes, ElementsAre(HasSubstr("'2' has the very figures of '0'")));
}

TEST(Doctor, NodesThatShareANameAreToldApartByTheirCards) {
  auto const first = node({55, 55}, "localhost", "a");
  auto const second = node({55, 55}, "localhost", "b");
  EXPECT_EQ(judged({first, second, first}, {.devices = 2}), "pass");
  EXPECT_EQ(judged({first, second}, {.devices = 4}),
            "fail: fail device-missing localhost (0), fail device-missing localhost (1)");
  EXPECT_EQ(judged({first, node({55}, "localhost", "b")}), "fail: fail device-missing localhost (1)");
  EXPECT_EQ(judged({first, node({}, "localhost")}), "unknown: info no-gpu");
}

TEST(Doctor, TheRanksOfOneHostMakeOneMachine) {
  auto const whole = node({55, 55});
  std::vector<Report> sharing(2, whole);
  sharing[0].results.resize(2);
  sharing[1].results.erase(sharing[1].results.begin(), sharing[1].results.begin() + 2);
  EXPECT_EQ(judged({sharing[0]}), "unknown: info not-measured cuda:1");
  EXPECT_EQ(judged(sharing, {.devices = 2}), "pass");

  std::vector<Report> scheduled{node({55}), node({55}, "node1", "other"), node({})};
  scheduled[1].devices[0].pci = "0000:99:00.0";
  scheduled[2].context.share = true;
  EXPECT_EQ(judged(scheduled, {.devices = 2}), "pass");

  std::vector<Report> slices{node({55}, "node1", "a"), node({55}, "node1", "b")};
  for (auto& slice : slices) slice.devices[0].name = "GPU MIG 1g.10gb";
  EXPECT_EQ(judged(slices, {.devices = 2}), "pass");
}

TEST(Doctor, SlicesWithOneUuidAreToldApartByTheirPciFunction) {
  auto slices = node({55, 55});
  slices.devices[1].uuid = slices.devices[0].uuid;
  slices.devices[1].pci = "0000:01:00.1";
  EXPECT_EQ(judged({slices}, {.devices = 2}), "pass");
  EXPECT_THAT(diagnosis_of({slices, slices}).devices, SizeIs(2));

  std::erase_if(slices.results, [](Result const& result) { return result.device == "cuda:1"; });
  EXPECT_THAT(judged({slices}), StartsWith("unknown"));
}

TEST(Doctor, SlicesWithOneUuidAreToldApartWhenEachRankSeesOne) {
  std::vector<Report> ranks(2, node({55}));
  ranks[1].devices[0].pci = "0000:01:00.1";
  EXPECT_EQ(judged(ranks, {.devices = 2}), "pass");
  ranks[1].results.clear();
  EXPECT_THAT(judged(ranks), StartsWith("unknown"));
}

TEST(Doctor, SlicesWithOneUuidAndNoAddressAreToldApartByBeingListedTogether) {
  auto slices = node({55, 55});
  slices.results.resize(2);
  for (auto& device : slices.devices) {
    device.backend = "opencl";
    device.driver = "";
    device.uuid = "GPU-1";
    device.pci = "";
  }
  EXPECT_THAT(judged({slices}), StartsWith("unknown"));
  EXPECT_THAT(diagnosis_of({slices, slices}).devices, SizeIs(2));

  for (auto& device : slices.devices) device.driver = "installed twice";
  EXPECT_EQ(judged({slices}), "pass");
}

TEST(Doctor, ACardThatMovedToAnotherSlotCountsOnce) {
  auto moved = node({55});
  moved.devices[0].pci = "0000:41:00.0";
  EXPECT_EQ(judged({node({55}), moved}, {.devices = 2}), "fail: fail device-missing");
}

TEST(Doctor, ABadRunIsNotClearedByAGoodOneOfTheSameDevice) {
  EXPECT_THAT(judged({node({10}), node({55})}), StartsWith("fail: fail below-ceiling"));
  EXPECT_EQ(judged({node({46}), node({55})}), "warn: warn outlier");
  auto skipped = node({55});
  skipped.results[1] = troubled(skipped.results[1], Status::skipped, "out of memory");
  EXPECT_EQ(judged({skipped, node({55})}), "unknown: info not-measured");
}

TEST(Doctor, AGpuThatSeveralBackendsSeeIsOneDeviceWithAllItsResults) {
  auto const seen_twice = [](char const* first_backend, double rate) {
    auto report = node({55, rate});
    report.devices[0].backend = first_backend;
    report.devices[1].backend = "opencl";
    report.devices[1].pci = report.devices[0].pci;
    report.devices[1].uuid.clear();
    return report;
  };
  EXPECT_THAT(diagnose(seen_twice("cuda", 55)).devices, SizeIs(1));
  EXPECT_EQ(judged({seen_twice("opencl", 55)}, {.devices = 2}), "fail: fail device-missing");
  EXPECT_EQ(judged({seen_twice("cuda", 10)}), "warn: warn slow-copy, warn slow-copy");

  auto own_uuids = seen_twice("opencl", 55);
  own_uuids.devices[1].uuid = "another";
  EXPECT_THAT(diagnose(own_uuids).devices, SizeIs(2));
  own_uuids.devices[1].driver = "Mesa";
  EXPECT_THAT(diagnose(own_uuids).devices, SizeIs(1));

  auto corrupt = seen_twice("cuda", 55);
  corrupt.results.back() = troubled(corrupt.results.back(), Status::failed, "wrong data");
  EXPECT_THAT(diagnose(corrupt).devices, ElementsAre(Field(&JudgedDevice::verdict, Verdict::fail)));
}

TEST(Doctor, AMergedReportKeepsItsHostsApart) {
  auto const merged = merge({{"a.json", node({55, 55}, "a")}, {"b.json", node({55}, "b")}});
  EXPECT_EQ(judged({merged}), "fail: fail device-missing b");
}

TEST(Doctor, MergingCanBeUndone) {
  auto nameless = node({55, 50}, "");
  nameless.context.named_devices = {"cuda:1"};
  auto const twice = node({55}, "box");
  auto const merged = merge({{"x/a", nameless}, {"rest", merge({{"y/a", twice}, {"y/b", twice}, {"z", Report{}}})}});
  auto const was = [](std::string const& file, Report const& run) {
    return AllOf(Field(&SavedRun::file, file), Field(&SavedRun::report, run));
  };
  EXPECT_THAT(unmerge(merged), ElementsAre(was("x/a", nameless), was("y/a", twice), was("y/b", twice), was("z", {})));
}

TEST(Doctor, MergingMakesNoLogNewer) {
  Folder const folder;
  auto const old_log = folder.write("b.txt", "");
  auto const now = std::chrono::system_clock::now();
  std::filesystem::last_write_time(old_log, std::chrono::file_clock::now() - std::chrono::days(30));
  auto const merged = merge({{folder.write("a.txt", ""), node({55}, "a")}, {old_log, node({55}, "b")}});
  EXPECT_EQ(judged(parse_reports(render(merged, {Format::json})), {.host_names = {"a", "b"}, .now = now}),
            "fail: fail host-missing b, info stale-result b");
}

TEST(Doctor, AMergedFileIsJudgedAsItsRunsAre) {
  std::vector<std::function<void(Report&)>> const faults{
      [](Report& run) { run.context.required.devices = 2; },
      [](Report& run) { run.context.required.min_upload = 60; },
      [](Report& run) { run.context.job = "sunday"; },
      [](Report& run) { run.context.date = "2026-05-09T17:00:00Z"; },
      [](Report& run) { run.context.date = "2026-06-01T12:00:00Z"; },
      [](Report& run) {
        run.context.unseen_gpus = {{"0000:99:00.0", "NVIDIA"}};
      },
      [](Report& run) { run.freezes = {{.length = Seconds(5)}}; },
      [](Report& run) { run.complete = false; },
      [](Report& run) {
        run = {.context = {.host = "c", .trouble = Trouble{"no-response", "It hung."}}};
      }};
  Expectations const expected{.hosts = 3, .now = parse_date("2026-05-10T13:00:00Z"), .job = "monday"};
  for (auto const& fault : faults) {
    std::vector runs{node({55}, "a"), node({55}, "b"), node({55}, "c")};
    for (auto& run : runs) {
      run.context.date = "2026-05-10T12:00:00Z";
      run.context.job = "monday";
    }
    ASSERT_EQ(judged(runs, expected), "pass");
    fault(runs[2]);
    auto const apart = judged(runs, expected);
    EXPECT_THAT(apart, EndsWith(" c"));

    auto const merged = merge({{"a", runs[0]}, {"rest", merge({{"b", runs[1]}, {"c", runs[2]}})}});
    EXPECT_EQ(judged(parse_reports(render(merged, {Format::json})), expected), apart);
  }
}

}  // namespace
}  // namespace ferry::test
