#include "analysis/doctor/examine.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/causes/explain.hpp"
#include "analysis/doctor/checks.hpp"
#include "base/quantity.hpp"
#include "results/burn_in.hpp"
#include "results/describe.hpp"
#include "results/link.hpp"

namespace ferry::check {
namespace {

/// What a report has of one piece of hardware, which several backends may show.
struct Pooled {
  DeviceInfo facts;
  Results results{};
  Investigation const* investigation = nullptr;
  std::vector<BurnIn const*> burn_ins{};
  std::vector<SelfTest const*> self_tests{};
  std::vector<Freeze> freezes{};
};

/// A device whose checks have run, and whose findings wait to be explained.
struct Examined {
  KnownDevice* known;
  Evidence evidence;
  std::size_t earlier_findings;
  std::optional<LinkSpeed> link{};
};

/// One backend may know what another doesn't.
void complete(DeviceInfo& facts, DeviceInfo const& more) {
  if (!facts.memory_gb_per_s) facts.memory_gb_per_s = more.memory_gb_per_s;
  if (!facts.link || (more.link && more.link->under_load && !facts.link->under_load)) facts.link = more.link;
  if (facts.throttling.empty()) facts.throttling = more.throttling;
  if (facts.hardware == HardwareReadings{}) facts.hardware = more.hardware;
  facts.cache_bytes = std::max(facts.cache_bytes, more.cache_bytes);
  facts.other_processes = std::max(facts.other_processes, more.other_processes);
}

Finding failure_of(Results const& failed) {
  auto const others = failed.size() == 1 ? "" : fmt::format(", as did {} more", failed.size() - 1);
  return {.code = FindingCode::case_failed,
          .severity = Severity::fail,
          .message = fmt::format("{} failed{}: {}", describe(*failed[0]), others, failed[0]->reason),
          .advice = take_out_of_service,
          .cost = 1};
}

void check_data(Results const& results, bool whole_run, Assessment& assessment) {
  if (whole_run && std::ranges::any_of(results, &Result::verified)) assessment.hold(HealthCheck::data);
  // The self-test says where the fault is, so the cases that it also spoils must not hide that.
  for (auto const& failed : group_by(results_with(results, Status::failed), self_test_behind)) {
    assessment.report(HealthCheck::data, failure_of(failed));
    if (auto const check = self_test_behind(*failed[0])) assessment.report(*check, failure_of(failed));
  }
}

bool verifies_no_copy(Results const& results) {
  auto const copies = filter(results_with(results, Status::ok),
                             [](Result const& each) { return !each.imported && is_kind(each, CaseKind::host_copy); });
  return !copies.empty() && std::ranges::none_of(copies, &Result::verified);
}

void keep_samples(Report const& report, std::vector<Sighting> const& sightings, ResultsByDevice const& all) {
  auto const family_of = [](DeviceInfo const& device) { return std::tie(device.host, device.name, device.backend); };
  std::map<decltype(family_of(report.devices.front())), Results> between_peers;
  for (auto const& device : report.devices) {
    auto const is_between_peers = [](Result const* result) { return meaning_of(result->name).is_between_peers(); };
    std::ranges::copy_if(all.of(device.id), std::back_inserter(between_peers[family_of(device)]), is_between_peers);
  }
  for (auto const& [facts, known] : sightings) {
    known->samples.add_results(*facts, all.of(facts->id), between_peers.at(family_of(*facts)));
    known->in_doubt |= facts->other_processes.value_or(0) != 0;
  }
}

/// A duplex copy of which only one lane was timed has no rate of its own.
Results with_rates(Results results) {
  return filter(std::move(results), [](Result const& each) {
    bool const has_lanes = !each.parts.empty() && is_kind(each, CaseKind::duplex);
    return each.status == Status::ok &&
           (has_lanes || each.gb_per_s().value_or(0) > 0 || each.gop_per_s().value_or(0) > 0);
  });
}

std::optional<LinkSpeed> run_checks(Evidence const& evidence, KnownDevice& known) {
  auto& assessment = known.assessment;
  auto const speed = link(evidence, assessment);
  // The lowest readings are shown, and they belong to the slowest link.
  if (speed && (!known.link || ceiling_of(*speed) < ceiling_of(*known.link))) {
    known.link = speed;
    known.ceiling_gb_per_s = ceiling_for(evidence, speed).value().gb_per_s;
  }
  rates(evidence, speed, assessment);
  peaks(evidence, assessment);
  pace(evidence, assessment);
  lanes(evidence, assessment);
  trust(evidence, assessment);
  alignment(evidence, assessment);
  habits(evidence, assessment);
  return speed;
}

void gather(Report const& report, std::vector<Sighting> const& sightings, ResultsByDevice const& all,
            std::map<KnownDevice*, Pooled>& hardware) {
  std::map<std::string_view, Pooled*> by_id;
  for (auto const& [facts, known] : sightings) {
    auto& pooled = hardware.try_emplace(known, Pooled{*facts}).first->second;
    complete(pooled.facts, *facts);
    pooled.results.insert(pooled.results.end(), all.of(facts->id).begin(), all.of(facts->id).end());
    by_id[facts->id] = &pooled;
  }
  for (auto const& investigation : report.investigations) {
    if (by_id.contains(investigation.device)) by_id.at(investigation.device)->investigation = &investigation;
  }
  for (auto const& test : report.self_tests) {
    if (by_id.contains(test.device)) by_id.at(test.device)->self_tests.push_back(&test);
  }
  for (auto const& freeze : report.freezes) {
    if (by_id.contains(freeze.device)) by_id.at(freeze.device)->freezes.push_back(freeze);
  }
  for (auto const& burn_in : report.burn_ins) {
    if (by_id.contains(burn_in.device)) by_id.at(burn_in.device)->burn_ins.push_back(&burn_in);
  }
}

Configuration configuration_of(DeviceInfo const& device) {
  // A CPU device states a share of what the host has free.
  auto const memory = device.kind == DeviceKind::cpu ? std::nullopt : device.memory_bytes;
  return {device.backend, device.driver, device.hardware.vbios, memory, device.hardware.active_nvlinks};
}

void keep_outline(BurnIn const& burn_in, KnownDevice& known) {
  JudgedDevice::BurnInOutline outline{.planned = burn_in.planned, .elapsed = elapsed_in(burn_in)};
  for (auto const& period : burn_in.periods) {
    auto const reading = period.sensors.find(Sensor::temperature);
    if (reading != period.sensors.end()) outline.hottest_celsius = std::max(outline.hottest_celsius, {reading->second});
  }
  if (!known.burn_in || known.burn_in->elapsed < outline.elapsed) known.burn_in = outline;
}

void find_causes(Examined const& device) {
  auto& known = *device.known;
  auto suspects =
      cause::explain(device.evidence, device.link, known.assessment.findings_after(device.earlier_findings));
  if (suspects.empty()) return;
  if (known.suspects.empty() || suspects.front().standing < known.suspects.front().standing) {
    known.suspects = std::move(suspects);
  }
}

}  // namespace

void examine(Report const& report, std::vector<Sighting> const& sightings, Expectations const& expected) {
  std::map<KnownDevice*, Pooled> hardware;
  ResultsByDevice const all(std::span(&report, 1));
  gather(report, sightings, all, hardware);
  keep_samples(report, sightings, all);
  Assessments assessments;
  for (auto const& [facts, known] : sightings) {
    if (known->counts) assessments[facts->id] = &known->assessment;
    // Each backend's readings have a stretch of time of their own.
    errors(*facts, known->assessment);
  }

  bool const whole_run = checkup_ended(report);
  ResultsByDevice const measured(with_rates(results_with(report, Status::ok)));
  std::vector<Examined> examined;
  for (auto& [known, pooled] : hardware) {
    known->listed |= known->counts || !pooled.results.empty();
    known->cut_short |= !whole_run;
    known->unchecked |= verifies_no_copy(pooled.results);
    if (report.context.imported_from.empty()) known->configuration = configuration_of(pooled.facts);
    check_data(pooled.results, whole_run, known->assessment);
    for (auto const* test : pooled.self_tests) self_test(*test, model_of(pooled.facts), known->assessment);
    for (auto const* burn_in : pooled.burn_ins) {
      endurance(*burn_in, pooled.facts, known->assessment);
      keep_outline(*burn_in, *known);
      known->samples.add_burn_in(pooled.facts, *burn_in);
    }
    Evidence const evidence{pooled.facts,
                            model_of(pooled.facts),
                            with_rates(pooled.results),
                            results_with(pooled.results, Status::skipped),
                            expected,
                            measured,
                            pooled.investigation,
                            pooled.self_tests,
                            pooled.freezes};
    known->samples.add_link_rates(evidence);
    if (!known->counts) continue;
    auto const earlier_findings = known->assessment.findings().size();
    examined.push_back({known, evidence, earlier_findings, run_checks(evidence, *known)});
  }
  peer_links(report, measured, assessments);
  std::ranges::for_each(examined, find_causes);
}

}  // namespace ferry::check
