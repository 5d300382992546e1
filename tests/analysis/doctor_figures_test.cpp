// The table of figures: each against its peers, and against the table of hardware.

#include "analysis/doctoring.hpp"
#include "analysis/figures/figures.hpp"
#include "analysis/names.hpp"
#include "results/models.hpp"
#include "support/rendering.hpp"
#include "support/surveys.hpp"

namespace ferry::test {
namespace {

/// A result that gives the figure, at `speed` times some usual one.
Result giving(FigureRule const& rule, double speed, std::string const& device) {
  auto const size = rule.source.size == FigureRule::Size::small ? 4096U : 1U << 28U;
  auto result = measured(case_name(rule.source.meaning), 50 * speed, size, rule.needs_link() ? "pinned" : "device");
  result.device = device;
  result.operations = 1U << 30U;
  if (!rule.source.type.empty()) result.axes.emplace_back("type", std::string(rule.source.type));
  if (rule.needs_matrix_units()) {
    result.axes.emplace_back("load", std::string(name_of(rule.source.matrix_load)));
    if (rule.unit == FigureUnit::gop_per_joule) result.metrics[matrix_metric::power] = 500;
  }
  if (rule.source.meaning.is_between_peers()) result.peer = device == "cuda:0" ? "cuda:1" : "cuda:0";
  return result;
}

BurnIn burn_in_giving(FigureRule const& rule, double speed, std::string const& device) {
  Period period{.end = Seconds(60)};
  for (auto const load : values_of<Load>()) period.loads[load] = {1000, load == rule.source.load ? 1e12 * speed : 1e12};
  if (rule.source.sensor) period.sensors[*rule.source.sensor] = 1000 * speed;
  return {.device = device, .planned = period.end, .finished = true, .periods = {period}};
}

/// Two GPUs whose links are healthy.
Report host_with(FigureRule const& rule, double speed, std::string const& host) {
  auto report = node({50, 50}, host);
  if (rule.source.size == FigureRule::Size::large && rule.needs_link()) {
    std::erase_if(report.results, [&](Result const& each) { return rule.is_judged_by(each); });
  }
  for (auto const& device : report.devices) {
    if (rule.is_of_burn_in()) {
      report.burn_ins.push_back(burn_in_giving(rule, speed, device.id));
    } else {
      // Its rate has a row of its own, so it is the power that changes.
      bool const is_by_power = rule.unit == FigureUnit::gop_per_joule;
      auto& result = report.results.emplace_back(giving(rule, is_by_power ? 1 : speed, device.id));
      if (is_by_power) result.metrics[matrix_metric::power] /= speed;
    }
  }
  return report;
}

std::vector<Report> fleet_with(FigureRule const& rule, double last_speed) {
  return {host_with(rule, 1, "a"), host_with(rule, 1.002, "b"), host_with(rule, 0.998, "c"),
          host_with(rule, last_speed, "d")};
}

/// Of the worst finding that holds a device against its peers.
std::string outlier_in(std::vector<Report> const& reports) {
  for (auto const& finding : diagnosis_of(reports).findings) {
    if (finding.code == FindingCode::outlier) return fmt::format("{} {}", name_of(finding.severity), finding.host);
  }
  return "none";
}

TEST(Figures, EachWarnsAndFailsBelowItsShareOfThePeers) {
  for (auto const& rule : figure_rules()) {
    if (!rule.peers) continue;
    auto const [warn, fail] = rule.peers->limits;
    EXPECT_EQ(outlier_in(fleet_with(rule, warn + 0.01)), "none") << rule.name;
    EXPECT_EQ(outlier_in(fleet_with(rule, warn - 0.01)), "warn d") << rule.name;
    EXPECT_EQ(outlier_in(fleet_with(rule, fail + 0.01)), "warn d") << rule.name;
    if (fail > 0) {
      EXPECT_EQ(outlier_in(fleet_with(rule, fail - 0.01)), "fail d") << rule.name;
    }
  }
}

TEST(Figures, EachIsInTheFleetsPageItsCsvItsJsonAndPrometheus) {
  for (auto const& rule : figure_rules()) {
    if (!rule.peers) continue;
    auto const diagnosis = diagnosis_of(fleet_with(rule, 1));
    auto column = fmt::format("{}_{}", rule.name, name_of(rule.unit));
    std::ranges::replace(column, ' ', '_');
    std::ranges::replace(column, '-', '_');
    EXPECT_THAT(render(diagnosis, {Format::html}), HasSubstr(fmt::format("Made-up GPU: {}", rule.name)));
    EXPECT_THAT(render(diagnosis, {Format::csv}), HasSubstr(column));
    EXPECT_THAT(render(diagnosis, {Format::json}), HasSubstr(fmt::format(R"("{}":)", rule.name)));
    EXPECT_THAT(render(diagnosis, {Format::prometheus}), HasSubstr(fmt::format(R"(="{}")", rule.name)));
  }
}

TEST(Figures, OneFarBelowItsPeersPutsItsHostAmongTheBad) {
  auto const diagnosis = diagnosis_of(fleet_with(figure_rule("burn-in arithmetic"), 0.35));
  EXPECT_EQ(render(diagnosis, {Format::bad_hosts}), "d\n");
  EXPECT_THAT(render(diagnosis, {Format::table}),
              ContainsRegex("Failures.*fail outlier on d cuda:0.*Figures.*Verdict"));
}

TEST(Figures, OnlyWarnWhereTheCauseMayLieOutsideTheGpu) {
  auto shared = fleet_with(figure_rule("fp32"), 0.3);
  for (auto& device : shared.back().devices) device.other_processes = 1;
  EXPECT_EQ(outlier_in(shared), "warn d");

  auto nameless = fleet_with(figure_rule("fp32"), 0.3);
  for (auto& report : nameless) report = named(report, "");
  EXPECT_EQ(outlier_in(nameless), "warn d");
}

TEST(Figures, EverSlowerDevicesDoNotHideEachOther) {
  auto const ladder_to = [](double last) {
    std::vector<Report> reports;
    for (auto const speed : {1.0, 0.94, 0.88, 0.82, 0.76, last}) {
      reports.push_back(host_with(figure_rule("fp64"), speed, fmt::format("at{}", speed)));
    }
    return outlier_in(reports);
  };
  EXPECT_EQ(ladder_to(0.71), "none");
  EXPECT_EQ(ladder_to(0.69), "warn at0.69");
  EXPECT_EQ(ladder_to(0.6), "fail at0.6");
}

TEST(Figures, ABurnInCountsByItsWorstThird) {
  auto const& rule = figure_rule("burn-in arithmetic");
  auto reports = fleet_with(rule, 1);
  for (auto& burn_in : reports.back().burn_ins) {
    burn_in.periods.push_back(burn_in.periods[0]);
    burn_in.periods.push_back(burn_in_giving(rule, 0.6, burn_in.device).periods[0]);
    burn_in.periods[1].end *= 2;
    burn_in.periods[2].end *= 3;
  }
  EXPECT_EQ(outlier_in(reports), "fail d");
}

TEST(Counts, MostHostsMayHaveLostAGpu) {
  std::vector const reports{node({50, 50, 50}, "a"), node({50, 50}, "b"), node({50, 50}, "c")};
  EXPECT_EQ(judged(reports), "warn: warn device-missing b, warn device-missing c");
  EXPECT_EQ(judged(reports, {.devices = 2}), "pass");
}

TEST(LinksOfPeers, AreAllAlikeOnASwitchedBoard) {
  auto const with_halves_joined_at = [](double rate) {
    auto report = named(node({54, 54, 54, 54}), "NVIDIA H100 80GB HBM3");
    for (std::size_t from = 0; from < 4; ++from) {
      for (std::size_t to = 0; to < 4; ++to) {
        if (from == to) continue;
        auto& copy = report.results.emplace_back(measured("peer:copy", from / 2 == to / 2 ? 370 : rate));
        copy.device = report.devices[from].id;
        copy.peer = report.devices[to].id;
      }
    }
    return diagnose(report).verdict;
  };
  EXPECT_EQ(with_halves_joined_at(320), Verdict::pass);
  EXPECT_EQ(with_halves_joined_at(310), Verdict::warn);
  EXPECT_EQ(with_halves_joined_at(120), Verdict::fail);
}

TEST(Figures, AreHeldOnlyAgainstTheirLikes) {
  auto const differing_by = [](auto const& change) {
    auto reports = fleet_with(figure_rule("launch"), 0.1);
    change(reports.back());
    return outlier_in(reports);
  };
  EXPECT_EQ(differing_by([](Report& run) { run.devices[0].driver = "2.0"; }), "warn d");
  EXPECT_EQ(differing_by([](Report& run) { run = named(run, "Another"); }), "none");
  EXPECT_EQ(differing_by([](Report& run) { run.devices[0].backend = run.devices[1].backend = "opencl"; }), "none");
  EXPECT_EQ(differing_by([](Report& run) { run.results[4].clock = run.results[5].clock = Clock::device; }), "none");
}

/// Four hosts with a survey's products. The first three also have `usual`, and the last has `odd`.
std::vector<Report> fleet_with_products(std::vector<Result> const& usual, std::vector<Result> const& odd) {
  std::vector<Report> reports;
  for (std::string const host : {"a", "b", "c", "d"}) {
    auto& report = reports.emplace_back(with(node({50}, host), host == "d" ? odd : usual));
    add_products(report, "cuda:0", 800'000);
  }
  return reports;
}

Result of_zeros(Result result) {
  result.axes[1].second = "zeros";
  return result;
}

TEST(Products, AreHeldOnlyAgainstTheSameDataMethodAndLoad) {
  for (auto const& slow : {of_zeros(product("cuda:0", "fp16", 400'000)), product("cuda:0", "fp8", 400'000, "sustained"),
                           product("cuda:0", "fp16", 400'000, "burst", "library")}) {
    auto const fast = kernel_taking(slow.time.value().p50.count() / 3, slow);
    EXPECT_EQ(judged(fleet_with_products({}, {slow})), "pass");
    EXPECT_EQ(judged(fleet_with_products({}, {fast})), "pass");
    EXPECT_EQ(judged(fleet_with_products({fast}, {slow})), "fail: fail outlier d");
  }
}

TEST(Products, TheFigureThatIsShownIsOfRandomData) {
  auto const diagnosis = diagnosis_of(fleet_with_products({of_zeros(product("cuda:0", "fp16", 990'000))}, {}));
  EXPECT_NEAR(diagnosis.devices.at(0).find("matrix fp16")->value, 800'000, 1);
}

TEST(Products, ALowerBoundIsShownAsSuchUnlessTheLibraryStandsIn) {
  auto report = named(node({50}), "NVIDIA B200");
  report.results.push_back(product("cuda:0", "fp16", 600'000));
  report.results.back().metrics[matrix_metric::lower_bound] = 1;
  auto const table = [&] { return flowed(render(diagnose(report), {Format::table})); };
  EXPECT_THAT(table(), HasSubstr("matrix fp16 ≥ 600000 GOP/s Checks"));
  report.results.push_back(product("cuda:0", "fp16", 1'600'000, "burst", "library"));
  EXPECT_THAT(table(), HasSubstr("matrix fp16 1600000 GOP/s 67%"));
}

TEST(Products, AHostThatCannotReadItsPowerLacksNoFigure) {
  auto reports = fleet_with_products({}, {});
  reports.back().results.back().metrics.clear();
  EXPECT_EQ(judged(reports), "pass");
}

TEST(Figures, OneThatPeersHaveAndThatWasSkippedIsNoPass) {
  auto reports = fleet_with(figure_rule("fp64"), 1);
  auto const skip_on = [](Report& run) {
    for (auto& result : std::span(run.results).last(2)) result = troubled(result, Status::skipped, "no fp64");
  };
  skip_on(reports.back());
  EXPECT_EQ(judged(reports), "unknown: info not-measured d, info not-measured d");
  std::ranges::for_each(reports, skip_on);
  EXPECT_EQ(judged(reports), "pass");
}

TEST(Figures, APowerLimitThatHoldsAGpuBelowItsPeersIsNotCalledUsual) {
  auto reports = fleet_with(figure_rule("burn-in clock"), 0.6);
  for (auto& burn_in : reports.back().burn_ins) burn_in.periods[0].throttling = {"the power limit"};
  EXPECT_EQ(judged(reports), "fail: fail outlier d, fail outlier d");
  EXPECT_THAT(diagnosis_of(reports).findings[0].message, HasSubstr("It ran at its power limit."));
}

TEST(Figures, ACaseThatNoCheckJudgesIsNamed) {
  EXPECT_THAT(diagnose(with(gpu(25, 25), {measured("mine:own", 1)})).notes,
              ElementsAre(HasSubstr("speed of mine:own")));
}

TEST(Figures, TheVerdictSaysWhatItCovers) {
  EXPECT_THAT(
      flowed(render(diagnose(gpu(25, 25)), {Format::table})),
      HasSubstr("pass: 1 of 1 device passed. Judged: copies. Not judged: memory speed, arithmetic, memory data, "
                "every unit, a burn-in"));
  auto reports = fleet_with(figure_rule("fp32"), 1);
  reports.push_back(node({50, 50}, "e"));
  EXPECT_THAT(flowed(render(diagnosis_of(reports), {Format::table})), HasSubstr("arithmetic on 2 of them"));
  reports.pop_back();
  EXPECT_THAT(render(diagnosis_of(reports), {Format::json}), HasSubstr(R"("covers": ["copies","arithmetic"])"));
}

/// One GPU, whose figure has that share of its model's peak.
std::string at_share_of_peak(std::string const& model, std::string_view figure, double share) {
  auto report = named(node({50}), model);
  auto const& rule = figure_rule(figure);
  auto const wanted = share * rule.value_at_peak(report.devices[0]).value();
  // Long enough for the launch not to count.
  auto result = giving(rule, 0.001, "cuda:0");
  result.bytes = result.operations = static_cast<std::uint64_t>(wanted * result.time.value().p50.count());
  return judged({with(report, {result})});
}

TEST(Peaks, EachStreamIsHeldAgainstTheMemorys) {
  for (auto const* figure : {"memory read", "memory write", "triad", "device copy"}) {
    EXPECT_EQ(at_share_of_peak("NVIDIA H200", figure, 0.56), "pass") << figure;
    EXPECT_EQ(at_share_of_peak("NVIDIA H200", figure, 0.54), "warn: warn slow-memory") << figure;
    EXPECT_EQ(at_share_of_peak("NVIDIA H200", figure, 0.36), "warn: warn slow-memory") << figure;
    EXPECT_EQ(at_share_of_peak("NVIDIA H200", figure, 0.34), "fail: fail slow-memory") << figure;
  }
}

TEST(Peaks, OneThatHasNeverMetItsHardwareOnlyWarns) {
  for (auto const* model : {"AMD Instinct MI300X (gfx942:sramecc+:xnack-)", "Intel(R) Data Center GPU Max 1550"}) {
    EXPECT_EQ(at_share_of_peak(model, "memory read", 0.45), "pass") << model;
    EXPECT_EQ(at_share_of_peak(model, "memory read", 0.43), "warn: warn slow-memory") << model;
    EXPECT_EQ(at_share_of_peak(model, "memory read", 0.1), "warn: warn slow-memory") << model;
  }
}

TEST(Peaks, Fp32WarnsBelowHalfOfUnitsTimesClock) {
  EXPECT_NEAR(model_of({.name = "NVIDIA H100 80GB HBM3"}).gop_per_s(&ByType::fp32).value_or(0), 66'900, 50);
  EXPECT_EQ(at_share_of_peak("NVIDIA H200", "fp32", 0.51), "pass");
  EXPECT_EQ(at_share_of_peak("NVIDIA H200", "fp32", 0.49), "warn: warn slow-arithmetic");
  EXPECT_EQ(at_share_of_peak("NVIDIA H200", "fp32", 0.05), "warn: warn slow-arithmetic");
}

TEST(Peaks, AreThoseOfTheDataSheets) {
  std::vector<std::tuple<std::string, std::string_view, double>> const top_per_s{
      {"NVIDIA A100-SXM4-80GB", "matrix bf16", 312},
      {"NVIDIA A100-SXM4-80GB", "matrix fp64", 19.5},
      {"NVIDIA H200", "fp16", 133.8},
      {"NVIDIA H200", "matrix fp64", 66.9},
      {"NVIDIA A40", "matrix tf32", 74.8},
      {"NVIDIA L40S", "matrix fp8", 733},
      {"NVIDIA GeForce RTX 4090", "matrix fp16", 165.2},
      {"NVIDIA GeForce RTX 4090", "matrix int8", 660.6},
      {"Tesla T4", "matrix int8", 130},
      {"AMD Instinct MI300X", "matrix fp8", 2614.9}};
  for (auto const& [name, figure, stated] : top_per_s) {
    EXPECT_NEAR(figure_rule(figure).value_at_peak({.name = name}).value_or(0) / 1000, stated, stated / 200) << name;
  }
  EXPECT_FALSE(figure_rule("fp64").value_at_peak({.name = "NVIDIA H800 PCIe"}));
}

TEST(Peaks, CountTheUnitsThatTheDeviceHas) {
  DeviceInfo const cut_down{.name = "NVIDIA GeForce RTX 4090 D", .compute_units = 114};
  EXPECT_NEAR(figure_rule("fp32").value_at_peak(cut_down).value_or(0), 73'540, 10);
}

TEST(Peaks, APartOfAGpuHasNone) {
  EXPECT_FALSE(model_of({.name = "NVIDIA H200 MIG 1g.18gb"}).gop_per_s(&ByType::fp32));
  EXPECT_FALSE(model_of({.name = "AMD Instinct MI300X", .compute_units = 152}).memory_gb_per_s);
  EXPECT_TRUE(model_of({.name = "AMD Instinct MI300X", .compute_units = 153}).memory_gb_per_s);
}

TEST(Models, AnIntegratedGpuIsKnownWhateverItsRuntimeSays) {
  for (auto const* name :
       {"AMD Radeon 890M (gfx1150)", "gfx90c:xnack-", "AMD Radeon Graphics (radeonsi, renoir, LLVM 15)",
        "Radeon 8060S Graphics", "Intel(R) Iris(R) Xe Graphics", "Intel(R) Arc(TM) Graphics"}) {
    EXPECT_EQ(model_of({.name = name}).attachment, Attachment::shared_memory) << name;
  }
  for (auto const* name : {"AMD Radeon Graphics (gfx906)", "AMD Radeon RX 6800M", "Intel(R) Arc(TM) B580 Graphics",
                           "Intel(R) Iris(R) Xe MAX Graphics", "Radeon RX Vega 64"}) {
    EXPECT_EQ(model_of({.name = name}).attachment, Attachment::pcie) << name;
  }
}

TEST(LinksOfPeers, OneBelowItsSlotsFailsUnlessTheCardHasNoMoreLanes) {
  auto const narrow = gpu(13, 13, {4, 8}, {4, 16}, {4, 16});
  EXPECT_EQ(judged({narrow}), "fail: fail link-width");
  EXPECT_EQ(judged({named(narrow, "AMD Radeon RX 7600")}), "pass");
  EXPECT_EQ(judged({named(gpu(6.5, 6.5, {4, 4}, {4, 16}, {4, 16}), "AMD Radeon RX 7600")}), "fail: fail link-width");

  auto in_a_guest = narrow;
  in_a_guest.devices[0].link.value().virtual_machine = true;
  EXPECT_EQ(judged({in_a_guest}), "warn: warn link-width");
}

TEST(LinksOfPeers, OneBelowAnotherOfItsModelFails) {
  auto const with_narrow_first = [](std::vector<double> const& rates) {
    auto report = node(rates);
    report.devices[0].link = Link{{5, 8}, {5, 16}, true};
    return judged({report});
  };
  EXPECT_EQ(with_narrow_first({27}), "warn: warn link-width");
  EXPECT_THAT(with_narrow_first({27, 54}), StartsWith("fail: fail link-width cuda:0"));
  EXPECT_THAT(with_narrow_first({27, 54, 54}), StartsWith("fail: fail link-width cuda:0"));
}

TEST(LinksOfPeers, StandInForOneThatALogLacks) {
  auto const beside_a_known_link = [](double rate, std::string const& model = "Made-up GPU") {
    auto log = named(node({rate}, "log"), model);
    log.devices[0].link.reset();
    return judged({node({54}, "own"), log});
  };
  EXPECT_EQ(beside_a_known_link(53), "pass");
  EXPECT_THAT(beside_a_known_link(27), HasSubstr("fail below-ceiling log"));
  EXPECT_THAT(beside_a_known_link(100), HasSubstr("link-unknown log"));
  EXPECT_THAT(beside_a_known_link(53, "Another"), HasSubstr("link-unknown log"));
}

TEST(LinksOfPeers, ADirectCopyFarSlowerThanOneThroughTheHostWarns) {
  auto const with_direct_rate = [](double rate) {
    auto report = node({54, 54});
    for (auto const& [direct, gb_per_s] : {std::pair(1, rate), {0, 40}}) {
      auto& copy = report.results.emplace_back(measured("peer:copy", gb_per_s));
      copy.peer = "cuda:1";
      copy.imported = true;
      copy.axes.emplace_back("direct", std::to_string(direct));
      copy.metrics["direct"] = direct;
    }
    return report;
  };
  EXPECT_EQ(judged({with_direct_rate(24.5)}), "pass");
  EXPECT_THAT(said(with_direct_rate(23.5)), AllOf(HasSubstr("by way of the host"), HasSubstr("Resizable BAR")));
}

TEST(Heat, FailsWithALossOrForHalfOfABurnInAndThePowerBrakeAlways) {
  auto const after = [](std::string const& cause, int periods, double pace) {
    auto report = gpu(25, 25);
    auto& burn_in = report.burn_ins.emplace_back(BurnIn{.device = "cuda:0", .planned = Seconds(600), .finished = true});
    for (int i = 1; i <= 100; ++i) {
      auto& period = burn_in.periods.emplace_back(Period{.end = Seconds(6 * i)});
      bool const slowed = i > 100 - periods;
      for (auto const load : values_of<Load>()) period.loads[load] = {1000, slowed ? 1e12 * pace : 1e12};
      if (slowed) period.throttling = {cause};
    }
    return diagnose(report).verdict;
  };
  EXPECT_EQ(after("heat", 49, 0.95), Verdict::warn);
  EXPECT_EQ(after("heat", 51, 0.95), Verdict::fail);
  EXPECT_EQ(after("heat", 20, 0.5), Verdict::fail);
  EXPECT_EQ(after("the power brake", 1, 1), Verdict::fail);
  EXPECT_EQ(after("the power limit", 100, 1), Verdict::pass);
}

}  // namespace
}  // namespace ferry::test
