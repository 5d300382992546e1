#include <algorithm>
#include <functional>
#include <set>

#include <fmt/ranges.h>

#include <ferry/doctor.hpp>

#include "analysis/doctor/checks.hpp"
#include "device/selectors.hpp"
#include "results/describe.hpp"
#include "results/trouble.hpp"

namespace ferry {
namespace {

Verdict verdict_of(Finding const& finding) {
  if (finding.severity == Severity::fail) return Verdict::fail;
  if (finding.not_judged) return Verdict::unknown;
  return finding.severity == Severity::warn ? Verdict::warn : Verdict::pass;
}

void check_failures(Results const& failed, check::Findings& findings) {
  if (failed.empty()) return;
  findings.push_back(
      {.code = FindingCode::case_failed,
       .severity = Severity::fail,
       .message =
           fmt::format("{} failed{}: {}", describe(*failed[0]),
                       failed.size() == 1 ? "" : fmt::format(", as did {} more", failed.size() - 1), failed[0]->reason),
       .advice = "Take the device out of service, and see dmesg for errors of the GPU or the bus.",
       .cost = 1});
}

JudgedDevice examine(DeviceInfo const& device, ResultsByDevice const& measured, Expectations const& expected,
                     check::Findings& findings) {
  auto const& own = measured.of(device.id);
  JudgedDevice judged{.id = device.id, .name = device.name, .link = check::link(device, own, expected, findings)};
  check::trust(device, own, findings);
  check::machine(device, measured, findings);
  check::habits(own, findings);

  auto const keep = [&](Figure what, Result const* result) {
    if (result != nullptr) judged.readings[what] = {check::rate_of(result), 0};
  };
  keep(Figure::upload, check::best_large_copy(own, Direction::upload));
  keep(Figure::download, check::best_large_copy(own, Direction::download));
  // Unlike a link's rate, this depends on how much of the size fits the cache.
  for (auto const* result :
       filter(own, [](Result const& each) { return is_kind(each, CaseKind::device_copy) && is_large(each); })) {
    auto& reading = judged.readings[Figure::device_copy];
    auto const [size, rate] = std::max(std::pair(reading.size, reading.gb_per_s),
                                       std::pair(result->bytes.value_or(0), check::rate_of(result)));
    reading = {rate, size};
  }
  return judged;
}

/// Lists the device once, whichever backends and reports show it.
void add_gpu(check::Host& host, DeviceInfo const& device) {
  if (host.hardware.has_under_any_id(device)) return;
  host.hardware.add(device);
  host.gpus.push_back(
      {.id = device.id, .backend = device.backend, .name = device.name, .uuid = device.uuid, .pci = device.pci});
}

void check_ending(Report const& report, check::Findings& findings) {
  if (auto const& trouble = report.context.trouble) {
    findings.push_back({.code = code_of(*trouble),
                        .severity = Severity::fail,
                        .message = trouble->message,
                        .advice = "Run `ferry doctor` on that machine, and see dmesg there.",
                        .cost = 1});
  } else if (!report.complete && std::ranges::count(findings, FindingCode::case_failed, &Finding::code) == 0) {
    findings.push_back(check::not_judged(FindingCode::not_measured, "The run ended before all its cases had.",
                                         "Run it again, to its end."));
  }
}

/// The same order, whatever that of the reports.
void rank(check::Findings& findings) {
  std::ranges::stable_sort(findings, {}, [](Finding const& finding) { return std::tie(finding.host, finding.device); });
  std::ranges::stable_sort(findings, std::greater(), [](Finding const& finding) {
    return std::pair(verdict_of(finding), finding.severity == Severity::info ? 0 : finding.cost);
  });
  // Several ranks of one host may each have the same trouble.
  findings.erase(std::unique(findings.begin(), findings.end()), findings.end());
}

}  // namespace

struct Doctor::State {
  Expectations expected;
  check::Findings findings{};
  std::vector<JudgedDevice> devices{};
  std::map<std::string, check::Host> hosts{};
  std::vector<std::string> unmatched{};  ///< the selectors that no report has a device for
  std::set<std::string> choices{};       ///< every device, for saying so

  DeviceMatch match(Report const& report);
  check::Findings judge_devices(Report const& report, std::string const& host_name);
};

DeviceMatch Doctor::State::match(Report const& report) {
  if (expected.selectors.empty() || report.devices.empty()) return {.selected = list_of(report.devices)};
  auto match = match_devices(list_of(report.devices), expected.selectors);
  if (choices.empty()) unmatched = match.unmatched;
  std::erase_if(unmatched, [&](auto const& selector) { return std::ranges::count(match.unmatched, selector) == 0; });
  for (auto const& device : report.devices) choices.insert(device.id + "  " + device.name);
  return match;
}

check::Findings Doctor::State::judge_devices(Report const& report, std::string const& host_name) {
  auto& host = hosts[host_name];
  auto const asked = match(report);
  std::set const selected(asked.selected.begin(), asked.selected.end());
  std::set<std::string_view> named(report.context.named_devices.begin(), report.context.named_devices.end());
  for (auto const* device : asked.named) named.insert(device->id);
  ResultsByDevice const all(std::span(&report, 1));
  ResultsByDevice const measured(results_with(report, Status::ok));
  check::Findings found;
  check::HardwareSet done;
  for (auto const& device : report.devices) {
    // A node with a dead GPU must not pass on its CPU.
    bool const counts = device.kind != DeviceKind::cpu || named.contains(device.id);
    if (counts) add_gpu(host, device);
    if (!selected.contains(&device)) continue;

    auto const& own = all.of(device.id);
    auto const first = found.size();
    check_failures(results_with(own, Status::failed), found);
    // A device that only took part in another's cases has nothing to be judged by.
    bool const has_results = std::ranges::any_of(own, [](Result const* result) { return result->peer.empty(); });
    if (has_results && !done.has(device)) {
      done.add(device);
      check::Findings ignored;
      auto judged = examine(device, measured, expected, counts ? found : ignored);
      judged.host = host_name;
      // A run that ended early shows no device to be healthy.
      if (!counts || !report.complete || report.context.trouble) judged.verdict = Verdict::unknown;
      devices.push_back(std::move(judged));
      host.has_judged_device |= counts;
    }
    for (auto& finding : std::span(found).subspan(first)) finding.device = device.id;
  }
  return found;
}

Doctor::Doctor(Expectations expected) : state_(std::make_unique<State>(State{std::move(expected)})) {}
Doctor::~Doctor() = default;

void Doctor::add(Report const& report, std::string const& source) {
  auto const& context = report.context;
  auto const name = context.host.empty() ? source : context.host;
  auto& host = state_->hosts[name];
  host.troubled |= context.trouble.has_value();
  for (auto const& gpu : context.unseen_gpus) {
    if (std::ranges::count(host.unseen, gpu) == 0) host.unseen.push_back(gpu);
  }

  auto findings = state_->judge_devices(report, name);
  check_ending(report, findings);
  // They are the same on every healthy node, and would bury the rest.
  if (state_->hosts.size() > 1) std::erase_if(findings, check::is_habit);
  for (auto& finding : findings) {
    finding.host = name;
    state_->findings.push_back(std::move(finding));
  }
}

Diagnosis Doctor::diagnose() const {
  auto const& state = *state_;
  if (!state.unmatched.empty()) {
    throw NoDevice(fmt::format("no saved device matches '{}'; choose from:\n{}", state.unmatched[0],
                               fmt::join(state.choices, "\n")));
  }
  Diagnosis diagnosis{Verdict::pass, state.findings, state.devices, state.hosts.size()};
  auto& findings = diagnosis.findings;
  if (state.hosts.size() > 1) std::erase_if(findings, check::is_habit);
  check::outliers(diagnosis.devices, findings);
  check::device_counts(state.hosts, state.expected, findings);
  std::ranges::stable_sort(diagnosis.devices, {}, &JudgedDevice::host);
  rank(findings);

  std::map<std::pair<std::string, std::string>, Verdict> worst;
  for (auto const& finding : findings) worst.try_emplace({finding.host, finding.device}, verdict_of(finding));
  for (auto& device : diagnosis.devices) device.verdict = std::max(device.verdict, worst[{device.host, device.id}]);
  if (!findings.empty()) diagnosis.verdict = verdict_of(findings.front());
  if (state.hosts.empty()) diagnosis.verdict = Verdict::unknown;
  return diagnosis;
}

Diagnosis diagnose(Report const& report, Expectations const& expected) {
  Doctor doctor(expected);
  doctor.add(report);
  return doctor.diagnose();
}

std::vector<Finding> findings_in(Report const& report) {
  auto findings = diagnose(report).findings;
  std::erase_if(findings, [](Finding const& finding) { return finding.not_judged; });
  return findings;
}

}  // namespace ferry
