#include "report/diagnosis/diagnosis.hpp"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/ranges.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "report/diagnosis/burn_ins.hpp"
#include "report/diagnosis/causes.hpp"
#include "report/diagnosis/coverage.hpp"
#include "report/diagnosis/nodes.hpp"
#include "report/diagnosis/readings.hpp"
#include "report/diagnosis/self_tests.hpp"
#include "report/run/tables.hpp"

namespace ferry {
namespace {

constexpr std::size_t most_named = 4;

/// "cuda:0, cuda:1 and 6 more".
std::string list_some(std::vector<std::string> const& places, std::size_t most) {
  auto const shown = std::span(places).first(std::min(most, places.size()));
  auto const text = fmt::to_string(fmt::join(shown, ", "));
  return shown.size() == places.size() ? text : fmt::format("{} and {} more", text, places.size() - shown.size());
}

/// " on cuda:1", or empty if the check came out so on every device. Nothing if it did on none.
std::optional<std::string> where(Diagnosis const& diagnosis, HealthCheck check, CheckOutcome outcome) {
  std::vector<std::string> places;
  for (auto const& device : diagnosis.devices) {
    auto const found = std::ranges::find(device.checks, check, &JudgedDevice::Checked::check);
    if (found != device.checks.end() && found->outcome == outcome)
      places.push_back(place_of(device.host, device.id, diagnosis.hosts > 1));
  }
  if (places.empty()) return std::nullopt;
  if (places.size() == diagnosis.devices.size()) return "";
  return " on " + (places.size() > most_named ? counted(places.size(), "device") : list_some(places, most_named));
}

Document list_checks(Diagnosis const& diagnosis) {
  std::vector<std::string> held;
  std::vector<std::string> violated;
  doc::Table unjudged{{{"not judged"}, {"for want of"}}};
  for (auto const check : values_of<HealthCheck>()) {
    std::string const name(name_of(check));
    if (auto const place = where(diagnosis, check, CheckOutcome::held)) held.push_back(name + *place);
    if (auto const place = where(diagnosis, check, CheckOutcome::violated)) violated.push_back(name + *place);
    if (auto const place = where(diagnosis, check, CheckOutcome::not_judged)) {
      unjudged.rows.push_back({name + *place, std::string(evidence_for(check))});
    }
  }
  Document document{doc::Heading{"Checks"}};
  if (!held.empty()) document.emplace_back(doc::Paragraph{fmt::format("Held: {}.", fmt::join(held, "; "))});
  if (!violated.empty()) {
    document.emplace_back(doc::Paragraph{fmt::format("Violated: {}.", fmt::join(violated, "; ")), doc::Tone::warning});
  }
  if (!unjudged.rows.empty()) document.emplace_back(std::move(unjudged));
  return document;
}

Document list_notes(std::vector<std::string> const& notes) {
  constexpr std::size_t most = 10;
  Document document;
  for (auto const& note : std::span(notes).first(std::min(most, notes.size())))
    document.emplace_back(doc::Paragraph{note});
  if (notes.size() > most) {
    document.emplace_back(
        doc::Paragraph{fmt::format("--format json has {}.", counted(notes.size() - most, "more note"))});
  }
  return document;
}

Document draw_peer_matrix(Report const& run, RateUnit unit) {
  Results copies;
  for (auto const& result : run.results) {
    bool const drawn = result.status != Status::skipped && !result.peer.empty() && is_kind(result, CaseKind::peer_copy);
    if (drawn) copies.push_back(&result);
  }
  Document document;
  DeviceIndex const devices(run);
  Tables tables(document, devices, unit);
  tables.add_matrices(copies);
  tables.add_footnotes();
  return document;
}

/// What the verdict would be, were it not for a burn-in that was stopped. Nothing if more than that is missing.
std::optional<Verdict> verdict_so_far(Diagnosis const& diagnosis) {
  auto const& findings = diagnosis.findings;
  auto const is_gap = [](Finding const& each) { return each.not_judged && each.code != FindingCode::cut_short; };
  if (diagnosis.verdict != Verdict::unknown || findings.empty() || std::ranges::any_of(findings, is_gap)) return {};
  if (findings.front().code != FindingCode::cut_short) return {};
  return std::ranges::count(findings, Severity::warn, &Finding::severity) != 0 ? Verdict::warn : Verdict::pass;
}

std::string state_verdict(Diagnosis const& diagnosis) {
  if (auto const so_far = verdict_so_far(diagnosis)) {
    return fmt::format("{}: the burn-in did not end. So far: {}", describe(diagnosis), name_of(*so_far));
  }
  auto const& devices = diagnosis.devices;
  auto text = fmt::format("{}: {} of {}", describe(diagnosis),
                          std::ranges::count(devices, Verdict::pass, &JudgedDevice::verdict),
                          counted(devices.size(), "device"));
  if (auto const& nodes = diagnosis.nodes; nodes.size() > 1) {
    text += fmt::format(" and {} of {} hosts", std::ranges::count(nodes, Verdict::pass, &JudgedHost::verdict),
                        nodes.size());
  }
  text += " passed";
  if (devices.empty()) return text;

  auto const [judged, not_judged] = coverage_of(diagnosis);
  if (!judged.empty()) text += fmt::format(". Judged: {}", fmt::join(judged, ", "));
  if (!not_judged.empty()) text += fmt::format(". Not judged: {}", fmt::join(not_judged, ", "));
  return text;
}

doc::Tone tone_for(Severity severity) {
  if (severity == Severity::info) return doc::Tone::plain;
  return severity == Severity::warn ? doc::Tone::warning : doc::Tone::bad;
}

}  // namespace

Document list_findings(std::vector<Finding> const& findings, bool fleet, std::string const& heading) {
  bool const several = std::ranges::adjacent_find(findings, std::not_equal_to(), &Finding::device) != findings.end();
  // The same words are said once, for all the devices that have them. So is each tip, and in a fleet each
  // kind of information.
  auto const is_routine = [&](Finding const& finding) {
    return (fleet || (finding.is_tip && several)) && finding.severity == Severity::info && !finding.not_judged;
  };
  auto const topic_of = [&](Finding const& finding) {
    bool const of_many_hosts = finding.severity == Severity::info || finding.code == FindingCode::host_missing ||
                               finding.code == FindingCode::unlike_peers;
    std::string_view const host = of_many_hosts ? "" : std::string_view(finding.host);
    return std::tuple(finding.code, finding.severity, host,
                      is_routine(finding) ? "" : std::string_view(finding.message));
  };
  std::map<decltype(topic_of(findings.front())), std::vector<std::string>> places;
  for (auto const& finding : findings)
    places[topic_of(finding)].push_back(place_of(finding.host, finding.device, fleet));

  Document document;
  if (!findings.empty()) document.emplace_back(doc::Heading{heading});
  std::set<std::string_view> advised;
  for (auto const& finding : findings) {
    auto const unsaid = std::exchange(places[topic_of(finding)], {});
    if (unsaid.empty()) continue;
    auto const most = finding.severity == Severity::info ? most_named : unsaid.size();
    auto const place = list_some(unsaid, is_routine(finding) ? 1 : most);
    document.emplace_back(doc::Paragraph{fmt::format("{} {}{}: {}", name_of(finding.severity), name_of(finding.code),
                                                     place.empty() ? "" : " on " + place, finding.message),
                                         tone_for(finding.severity)});
    if (advised.insert(finding.advice).second) document.emplace_back(doc::Paragraph{"  → " + finding.advice});
  }
  return document;
}

std::string describe(Diagnosis const& diagnosis) {
  std::string verdict(name_of(diagnosis.verdict));
  if (diagnosis.verdict == Verdict::pass || diagnosis.findings.empty()) return verdict;
  auto const& worst = diagnosis.findings[0];
  auto const place = place_of(worst.host, worst.device, diagnosis.hosts > 1);
  return fmt::format("{} ({}{})", verdict, name_of(worst.code), place.empty() ? "" : " on " + place);
}

Document summarise(Diagnosis const& diagnosis, Style const& style, Report const* run) {
  auto const& devices = diagnosis.devices;
  auto const unit = style.unit;
  bool const fleet = diagnosis.hosts > 1;
  bool const page = style.format == Format::html;
  auto const hosts = fleet || devices.empty() ? counted(diagnosis.hosts, "host") : devices[0].host;
  Document document{doc::Heading{fmt::format("{} on {}", counted(devices.size(), "device"), hosts)}};
  auto const others =
      std::ranges::find_if(diagnosis.findings, [](auto const& each) { return each.severity != Severity::fail; });
  document += list_findings({diagnosis.findings.begin(), others}, fleet, "Failures");
  if (others != diagnosis.findings.begin() && !devices.empty()) document.emplace_back(doc::Heading{"Figures"});
  document += list_readings(diagnosis, unit);
  // A page has them among the run's own figures.
  if (run != nullptr && !page) document += draw_peer_matrix(*run, unit);
  if (run != nullptr) document += list_self_tests(*run);
  if (run != nullptr) document += draw_burn_ins(*run, unit);
  if (run != nullptr) document += list_hardware(*run);
  if (!devices.empty()) document += list_checks(diagnosis);
  document += list_notes(diagnosis.notes);
  if (!fleet) document += list_causes(diagnosis);
  document += list_findings({others, diagnosis.findings.end()}, fleet);
  document.emplace_back(doc::Heading{"Verdict"});
  document.emplace_back(doc::Paragraph{state_verdict(diagnosis), tone_of(diagnosis.verdict)});
  if (fleet && page) document += list_nodes(diagnosis, unit);
  if (fleet && page) document += list_causes(diagnosis);
  return document;
}

}  // namespace ferry
