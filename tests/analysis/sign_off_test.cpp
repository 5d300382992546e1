#include <functional>

#include <ferry/report.hpp>

#include "analysis/doctoring.hpp"
#include "cli/host_list.hpp"

namespace ferry::test {
namespace {

std::vector<Report> fleet_of(std::vector<std::string> const& hosts) {
  std::vector<Report> reports;
  for (auto const& host : hosts) {
    auto& context = reports.emplace_back(node({55, 55}, host)).context;
    context.job = "today's";
    context.date = "2026-05-02T10:00:00Z";
  }
  return reports;
}

std::string bad_hosts(std::vector<Report> const& reports, Expectations const& expected = {}) {
  return render(diagnosis_of(reports, expected), {Format::bad_hosts});
}

TEST(SignOff, HostsThatNeverAnsweredAreCountedOrNamed) {
  auto const two = fleet_of({"n1", "n2"});
  EXPECT_EQ(judged(two, {.hosts = 2}), "pass");
  EXPECT_EQ(judged(two, {.hosts = 3}), "fail: fail host-missing ");
  Expectations const four{.host_names = {"n10", "n2", "n1", "n9"}};
  EXPECT_EQ(judged(two, four), "fail: fail host-missing n10, fail host-missing n9");
  EXPECT_EQ(bad_hosts(two, four), "n9\nn10\n");
  EXPECT_THAT(render(diagnosis_of(two, four)), HasSubstr("2 of 4 hosts"));
}

TEST(SignOff, ANameMatchesInAnyCaseAndWithOrWithoutItsDomain) {
  auto reports = fleet_of({"N1.example.org", "n2"});
  Expectations const listed{.host_names = {"n1", "n2.example.org"}};
  EXPECT_EQ(judged(reports, listed), "pass");
  reports[0].results[0] = measured("upload:aligned", 5);
  EXPECT_EQ(bad_hosts(reports, listed), "n1\n");
}

TEST(SignOff, NoHostAnswersForAnother) {
  EXPECT_EQ(bad_hosts(fleet_of({"n1.a"}), {.host_names = {"n1.a", "n1.b"}}), "n1.b\n");
  EXPECT_EQ(bad_hosts(fleet_of({"n1"}), {.host_names = {"n1.a", "n1.b"}}), "n1.b\n");
  EXPECT_EQ(bad_hosts(fleet_of({"10.0.0.1"}), {.host_names = {"10.0.0.1", "10.0.0.2"}}), "10.0.0.2\n");
  EXPECT_EQ(bad_hosts(fleet_of({"n1", "stranger"}), {.host_names = {"n1", "n2"}}), "n2\n");
  auto const one = fleet_of({"n1"})[0];
  EXPECT_EQ(diagnosis_of({one, one}, {.hosts = 2}).verdict, Verdict::fail);
}

TEST(SignOff, AnEarlierJobsFileIsNoAnswer) {
  auto reports = fleet_of({"n1", "n2", "n3"});
  reports[1].context.job = "this morning's";
  reports[1].context.date = "2026-05-02T09:50:00Z";
  EXPECT_EQ(judged(reports), "unknown: info stale-result n2");
  EXPECT_EQ(diagnosis_of(reports, {.hosts = 3}).verdict, Verdict::fail);
  EXPECT_EQ(judged(reports, {.host_names = {"n1", "n2", "n3"}}), "fail: fail host-missing n2, info stale-result n2");
  EXPECT_EQ(bad_hosts(reports), "n2\n");

  reports[1].context.job = "";
  EXPECT_EQ(judged(reports), "unknown: info stale-result n2");
  reports[1].context.date = "2026-05-02T11:00:00Z";
  EXPECT_EQ(judged(reports), "pass") << "it was measured again by hand";
}

TEST(SignOff, JobsInFoldersOfTheirOwnAreJudgedTogether) {
  auto reports = fleet_of({"n1", "n2"});
  reports[1].context.job = "the other rack's";
  Doctor doctor({.hosts = 2});
  doctor.add(reports[0], "rack1/n1.json");
  doctor.add(reports[1], "rack2/n2.json");
  EXPECT_EQ(doctor.diagnose().verdict, Verdict::pass);
}

TEST(SignOff, WithoutJobsOnlyTheDatesTell) {
  auto reports = fleet_of({"n1", "n2"});
  for (auto& report : reports) report.context.job = "";
  reports[1].context.date = "2026-05-01T10:00:00Z";
  EXPECT_EQ(judged(reports), "pass: info stale-result n2");
  EXPECT_EQ(diagnosis_of(reports, {.hosts = 2}).verdict, Verdict::fail);
}

TEST(SignOff, AnOldResultIsNoAnswerWhateverItsJobOrFolder) {
  for (auto const* old_job : {"", "today's", "June's"}) {
    for (auto const* old_file : {"nodes/n2.json", "n2/result.json"}) {
      auto reports = fleet_of({"n1", "n2"});
      reports[1].context.job = old_job;
      reports[1].context.date = "2025-06-01T10:00:00Z";
      Doctor doctor({.host_names = {"n1", "n2"}});
      doctor.add(reports[0], "nodes/n1.json");
      doctor.add(reports[1], old_file);
      EXPECT_EQ(render(doctor.diagnose(), {Format::bad_hosts}), "n2\n") << old_job << old_file;
    }
  }
}

TEST(SignOff, OneMachineUnderTwoNamesCountsOnce) {
  auto reports = fleet_of({"n1", "n1.cluster"});
  for (auto& report : reports) {
    for (auto& device : report.devices) device.uuid = "of " + device.id;
  }
  EXPECT_EQ(judged(reports, {.hosts = 2}), "fail: fail host-missing ");

  reports[1].context.host = "n2";
  EXPECT_EQ(bad_hosts(reports, {.host_names = {"n1", "n2"}}), "n1\nn2\n");
  EXPECT_EQ(judged(reports, {.host_names = {"n1"}}), "pass");
}

TEST(SignOff, ANodeWithoutItsPeersBurnInIsNamed) {
  auto reports = fleet_of({"n1", "n2", "n3"});
  for (auto& report : std::span(reports).first(2)) {
    Period::Progress const steady{100, 50e9, Seconds(0.015)};
    Period const period{Seconds(1),
                        {{Load::link, steady}, {Load::memory, steady}, {Load::arithmetic, steady}},
                        {{Sensor::temperature, 61}}};
    for (auto const& device : report.devices) {
      report.burn_ins.push_back({.device = device.id, .planned = Seconds(1), .finished = true, .periods = {period}});
    }
  }
  EXPECT_EQ(judged(reports), "warn: warn unlike-peers n3");
  EXPECT_THAT(render(diagnosis_of(reports), {Format::html}), HasSubstr("1 s, up to 61 °C"));
}

TEST(SignOff, ANodeThatIsSetUpUnlikeItsPeersIsNamed) {
  auto const unlike = [](std::function<void(DeviceInfo&)> const& change) {
    auto reports = fleet_of({"n1", "n2", "n3"});
    for (auto& report : reports) {
      for (auto& device : report.devices) {
        device.memory_bytes = std::uint64_t{80} << 30U;
        device.hardware = {.vbios = "96.00", .active_nvlinks = 18};
        device.hardware.errors[ErrorKind::nvlink] = {};
      }
    }
    change(reports[1].devices[1]);
    auto const diagnosis = diagnosis_of(reports);
    EXPECT_EQ(judged(reports), "warn: warn unlike-peers n2");
    EXPECT_EQ(bad_hosts(reports), "");
    EXPECT_EQ(bad_hosts(reports, {.warnings_fail = true}), "n2\n");
    return diagnosis.findings.at(0).message;
  };
  EXPECT_THAT(unlike([](DeviceInfo& device) { device.driver = "0.9"; }),
              HasSubstr("driver is 0.9 and 1.0, and on 2 of"));
  EXPECT_THAT(unlike([](DeviceInfo& device) { device.hardware.vbios = "95.00"; }), HasSubstr("VBIOS"));
  EXPECT_THAT(unlike([](DeviceInfo& device) { device.memory_bytes = std::uint64_t{75} << 30U; }), HasSubstr("75"));
  EXPECT_THAT(unlike([](DeviceInfo& device) { device.hardware.active_nvlinks = 17; }), HasSubstr("NVLinks"));
  EXPECT_THAT(unlike([](DeviceInfo& device) { device.hardware.active_nvlinks = {}; }), HasSubstr("NVLinks"));
  EXPECT_THAT(unlike([](DeviceInfo& device) { device.link = Link{{6, 8}, {6, 8}, true}; }), HasSubstr("Gen6 x8"));
}

TEST(SignOff, AnotherModelMayDifferUnlessAllAreSignedOffTogether) {
  auto reports = fleet_of({"n1", "n2", "n3"});
  reports[2] = named(reports[2], "Newer GPU");
  for (auto& device : reports[2].devices) device.driver = "2.0";
  EXPECT_EQ(judged(reports), "pass");
  EXPECT_EQ(judged(reports, {.hosts = 3}), "warn: warn unlike-peers n3");
}

TEST(SignOff, ThePageAndTheCsvHaveARowForEachNode) {
  auto reports = fleet_of({"n1", "<b>n2"});
  reports[1].results[0] = measured("upload:aligned", 20);
  auto const diagnosis = diagnosis_of(reports, {.host_names = {"n1", "n3"}});
  EXPECT_THAT(render(diagnosis, {Format::csv}),
              AllOf(HasSubstr("info,node,n1,,,,pass,2,2,55,55,"), HasSubstr("info,node,n3,,host-missing,,fail,0,0,,,"),
                    HasSubstr("info,node,<b>n2,,below-ceiling outlier,,fail,2,1,20,55,")));
  auto const page = render(diagnosis, {Format::html});
  EXPECT_THAT(page.substr(page.find("Nodes")), AllOf(HasSubstr(">n1<"), HasSubstr(">n3<"), HasSubstr("&#60;b&#62;n2")));
}

TEST(HostLists, AreReadAsSchedulersAndPeopleWriteThem) {
  for (auto const* text : {"n01\nn02\nn10\n", "\xEF\xBB\xBF# rack 1\r\n n01 \r\n\r\nn02 # new\r\nn10", "n01, n02,n10",
                           "n01 slots=8 max_slots=8\nn02:8\nroot@n10 8\n", "n[01-02,10]",
                           "n01 slots=8, n02 slots = 8, n10", "n01 8 n02 8 n10 8", "n01\nN01\nn02\tn10\nn02"}) {
    EXPECT_THAT(parse_host_list(text), ElementsAre("n01", "n02", "n10")) << text;
  }
  EXPECT_THAT(parse_host_list("r[1-2]n[9-10].x"), ElementsAre("r1n9.x", "r1n10.x", "r2n9.x", "r2n10.x"));
}

TEST(HostLists, AreReadAsEachLauncherWritesThem) {
  for (auto const* text :
       {"n1 8 all.q@n1 UNDEFINED\nn3 8 all.q@n3.example 0,0:0,1\n", "n1 8 all.q <NULL>\nn3 8 root@n3", "n1/0*8+n3/0-7",
        "(n1:ncpus=8:ngpus=4)+(n3:ncpus=8)", "n1 np=8 gpus=4 bigmem\nn3 np=8", "n1*4,n3*4",
        "rank 0=n1 slot=0\nrank 1=n3 slot=0:1", "NodeName=DEFAULT CPUs=8\nNodeName=n1,n3 Feature=a,b State=UNKNOWN",
        "; racks\n[gpu]\nn[1:3:2] motd=\"a b\"\n[gpu:vars]\nx=1\n[all:children]\ngpu\n[web]\nn3:2222\n",
        "---\nall:\n vars:\n  x: 1\n children:\n  gpu:\n   hosts:\n    n1:\n     y: 2\n    n3: {}\n",
        "  hosts (2):\n    n1\n    n3\n"}) {
    EXPECT_THAT(parse_host_list(text), ElementsAre("n1", "n3")) << text;
  }
  EXPECT_THAT(parse_host_list("n[09:10]-[a:b]"), ElementsAre("n09-a", "n09-b", "n10-a", "n10-b"));
  EXPECT_THAT(
      parse_host_list("a:\n  hosts :\n    'n1':\nb:\n  \"hosts\":\n    n2 : {role: hosts}\n  vars: {known_hosts: x}"),
      ElementsAre("n1", "n2"));
  EXPECT_THAT(parse_host_list("n1 8 root@n2 8"), ElementsAre("n1", "n2"));
}

TEST(HostLists, ThatAreInDoubtAreRefused) {
  EXPECT_THAT([] { parse_host_list("# none\n"); }, Refuses("no host"));
  EXPECT_THAT([] { parse_host_list("n1\nn[5-2]"); }, Refuses("line 2"));
  EXPECT_THAT([] { parse_host_list("all:\n  hosts:\n    n1:\n\tx: 1\n    n2:\n"); }, Refuses("tabs"));
  for (std::string const group : {" {hosts: {n2: }}", "\n  {vars: {}, 'hosts': {n2: }}", " &name {hosts: {n2: }}"}) {
    EXPECT_THAT([&] { parse_host_list("a:\n  hosts:\n    n1:\nb:" + group); }, Refuses("a line of its own")) << group;
  }
  EXPECT_THAT([] { parse_host_list("n[1-4"); }, Refuses("no host's name"));
  for (auto const* text : {"n1+---", "- n1", "n1\n...\nn9", "-w n1"}) {
    EXPECT_THAT([&] { parse_host_list(text); }, Refuses("no host's name")) << text;
  }
  EXPECT_THAT([] { parse_host_list("n[1-9999][1-9999]"); }, Refuses("more than"));
  EXPECT_THAT([] { parse_host_list("{\"format\": 1}"); }, Refuses("no host's name"));
}

}  // namespace
}  // namespace ferry::test
