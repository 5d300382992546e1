#include "analysis/doctor/conclude.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>

#include <fmt/ranges.h>

#include "analysis/causes/explain.hpp"
#include "analysis/doctor/ages.hpp"
#include "analysis/doctor/checks.hpp"
#include "analysis/doctor/groups.hpp"
#include "analysis/history/order.hpp"

namespace ferry::check {
namespace {

JudgedDevice outline_of(KnownDevice const& known, std::string const& host) {
  JudgedDevice device{host, known.id, known.name, known.link, known.samples.readings()};
  device.ceiling_gb_per_s = known.ceiling_gb_per_s;
  device.burn_in = known.burn_in;
  device.checks.reserve(names<HealthCheck>.size());
  for (auto const check : values_of<HealthCheck>()) device.checks.push_back({check, known.assessment.outcome(check)});
  return device;
}

/// A pass needs both directions of the link, and every run's end.
Verdict best_verdict_for(Member const& member) {
  auto const is_judged = [&](HealthCheck check) {
    return member.judged->checks.at(static_cast<std::size_t>(check)).outcome != CheckOutcome::not_judged;
  };
  bool const can_pass = is_judged(HealthCheck::upload) && is_judged(HealthCheck::download) && !member.known->cut_short;
  return can_pass ? Verdict::pass : Verdict::unknown;
}

std::vector<std::string_view> figures_among(std::vector<JudgedDevice> const& devices) {
  std::vector<std::string_view> figures;
  for (auto const& rule : figure_rules()) {
    auto const has_it = [&](JudgedDevice const& device) { return device.find(rule.name) != nullptr; };
    if (std::ranges::any_of(devices, has_it)) figures.push_back(rule.name);
  }
  return figures;
}

void note_unjudged_cases(std::vector<Member> const& members, std::vector<std::string>& notes) {
  std::set<std::string> cases;
  for (auto const& member : members) {
    auto const& own = member.known->samples.unjudged_cases();
    cases.insert(own.begin(), own.end());
  }
  if (!cases.empty()) notes.push_back(fmt::format("No check judges the speed of {}.", fmt::join(cases, ", ")));
}

Findings findings_on(KnownDevice const& known) {
  auto findings = known.assessment.findings();
  // That a run failed or ended early is the reason why figures are missing, and has been said.
  bool const explained = known.cut_short || known.assessment.outcome(HealthCheck::data) == CheckOutcome::violated;
  for (auto& gap : known.assessment.gaps()) {
    if (!explained || gap.code != FindingCode::not_measured) findings.push_back(std::move(gap));
  }
  if (known.unchecked) {
    findings.push_back(not_judged(FindingCode::not_measured, "Its copies were timed, but their data was not verified.",
                                  "Measure it without --no-check, and leave this run out."));
  }
  return findings;
}

/// Runs, ranks and directions may each have the same thing to say.
void append_once(Findings const& more, std::string const& host, std::string const& device, Findings& findings) {
  std::set<std::string_view> said;
  for (auto const& finding : more) {
    if (!said.insert(finding.message).second) continue;
    auto& added = findings.emplace_back(finding);
    added.host = host;
    added.device = device;
  }
}

/// The same order, whatever that of the reports.
void rank(Findings& findings) {
  std::ranges::stable_sort(findings, {}, [](Finding const& finding) { return std::tie(finding.host, finding.device); });
  std::ranges::stable_sort(findings, std::greater(), [](Finding const& finding) {
    return std::pair(verdict_of(finding), finding.severity == Severity::info ? 0 : finding.cost);
  });
}

/// Causes are told where a finding asks for them, or where one is shown all the same.
void add_causes(KnownDevice const& known, JudgedDevice& device, Findings& findings) {
  if (std::ranges::none_of(findings, cause::asks_why)) {
    auto const lowered = cause::lowered_by(known.suspects);
    if (!lowered) return;
    findings.push_back(*lowered);
  }
  device.suspects = known.suspects;
}

/// Whether a log goes by its file's bare name, which a scheduler would take.
bool may_be_a_host(std::string const& name, Machine const& log) {
  auto const is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  bool const is_of_a_job = name.starts_with("slurm-");
  return !is_of_a_job && name == std::filesystem::path(log.host).stem() && std::ranges::all_of(name, is_allowed);
}

std::vector<JudgedHost> judge_hosts(std::map<std::string, Machine const*> const& machines, RollCall const& roll,
                                    Findings const& findings, std::vector<Member> const& members,
                                    Expectations const& expected) {
  std::map<std::string, JudgedHost> hosts;
  for (auto const& [name, machine] : machines) {
    auto const listed = roll.addresses.find(machine);
    // A lone log may be called anything, and a host file has the last word on names.
    bool const files_name_hosts = machines.size() > 1 && expected.host_names.empty();
    auto const files_name = files_name_hosts && may_be_a_host(name, *machine) ? name : std::string();
    auto const own_address = machine->nameless ? files_name : machine->host;
    hosts[name] = {.name = name,
                   .address = listed != roll.addresses.end() ? listed->second : own_address,
                   .measured_at = time_of(*machine)};
  }
  for (auto const& name : roll.absent) hosts.try_emplace(name, JudgedHost{name, name});
  auto const raise = [&](std::string const& name, Verdict verdict) {
    if (auto const host = hosts.find(name); host != hosts.end()) {
      host->second.verdict = std::max(host->second.verdict, verdict);
    }
  };
  for (auto const& finding : findings) raise(finding.host, verdict_of(finding));
  for (auto const& member : members) {
    if (member.known->counts) raise(member.judged->host, member.judged->verdict);
  }

  std::vector<JudgedHost> judged;
  judged.reserve(hosts.size());
  for (auto& [name, host] : hosts) {
    host.bad = host.verdict >= (expected.warnings_fail ? Verdict::warn : Verdict::unknown);
    judged.push_back(std::move(host));
  }
  std::ranges::sort(judged, trend::name_precedes, &JudgedHost::name);
  return judged;
}

}  // namespace

Diagnosis conclude(std::map<std::string, Machine const*> const& machines, Expectations const& expected) {
  auto const roll = call_roll(machines, expected);
  Diagnosis diagnosis{.findings = device_counts(machines, expected), .notes = roll.notes};
  std::ranges::copy(roll.findings, std::back_inserter(diagnosis.findings));
  std::ranges::move(unlike_peers(machines, expected), std::back_inserter(diagnosis.findings));
  std::vector<Member> members;
  for (auto const& [name, machine] : machines) {
    append_once(machine->findings, name, "", diagnosis.findings);
    for (auto const& known : machine->devices) {
      if (!known.listed) continue;
      diagnosis.devices.push_back(outline_of(known, name));
      if (roll.stale.contains(machine)) diagnosis.devices.back().verdict = Verdict::unknown;
      members.push_back({&known, nullptr, findings_on(known)});
    }
  }
  for (std::size_t i = 0; i < members.size(); ++i) members[i].judged = &diagnosis.devices[i];
  judge_link_speeds(members);
  judge_against_peers(members);
  note_unjudged_cases(members, diagnosis.notes);
  diagnosis.figures = figures_among(diagnosis.devices);

  diagnosis.verdict = machines.empty() ? Verdict::unknown : Verdict::pass;
  for (auto& member : members) {
    auto& [known, device, own] = member;
    device->verdict = std::max(device->verdict, best_verdict_for(member));
    add_causes(*known, *device, own);
    // They are the same on every healthy node of a fleet, and would bury the rest.
    if (machines.size() > 1) std::erase_if(own, is_habit);
    for (auto& finding : own) finding.is_tip = is_habit(finding);
    for (auto const& finding : own) device->verdict = std::max(device->verdict, verdict_of(finding));
    if (known->counts) diagnosis.verdict = std::max(diagnosis.verdict, device->verdict);
    append_once(std::exchange(own, {}), device->host, device->id, diagnosis.findings);
  }
  rank(diagnosis.findings);
  if (!diagnosis.findings.empty())
    diagnosis.verdict = std::max(diagnosis.verdict, verdict_of(diagnosis.findings.front()));
  diagnosis.nodes = judge_hosts(machines, roll, diagnosis.findings, members, expected);
  diagnosis.hosts = diagnosis.nodes.size();
  return diagnosis;
}

}  // namespace ferry::check
