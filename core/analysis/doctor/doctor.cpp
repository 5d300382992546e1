#include "analysis/doctor/doctor.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "analysis/doctor/checks.hpp"
#include "device/identity.hpp"
#include "report/wording.hpp"

namespace ferry {
namespace {

Verdict verdict_of(Finding const& finding) {
  if (finding.severity == Severity::fail) return Verdict::fail;
  if (finding.unsettled) return Verdict::unknown;
  return finding.severity == Severity::warn ? Verdict::warn : Verdict::pass;
}

void check_failures(Results const& failed, check::Findings& findings) {
  if (failed.empty()) return;
  findings.push_back(
      {.code = "case-failed",
       .severity = Severity::fail,
       .message =
           fmt::format("{} failed{}: {}", describe(*failed[0]),
                       failed.size() == 1 ? "" : fmt::format(", as did {} more", failed.size() - 1), failed[0]->reason),
       .advice = "Take the device out of service, and see dmesg for errors of the GPU or the bus.",
       .cost = 1});
}

Patient examine(DeviceInfo const& device, Results const& own, Results const& all, Expectations const& expected,
                check::Findings& findings) {
  Patient patient{.id = device.id, .name = device.name, .link = check::link(device, own, expected, findings)};
  check::trust(device, own, findings);
  check::machine(device, all, findings);
  check::habits(own, findings);

  auto const keep = [&](std::string const& what, Result const* result) {
    if (result != nullptr) patient.readings[what] = {check::rate_of(result), 0};
  };
  keep("upload", check::best_large_copy(own, Direction::upload));
  keep("download", check::best_large_copy(own, Direction::download));
  // Unlike a link's rate, this depends on how much of the size fits the cache.
  for (auto const* result :
       filter(own, [](Result const& each) { return each.name == "device:copy" && is_large(each); })) {
    auto& reading = patient.readings["device copy"];
    auto const [size, rate] = std::max(std::pair(reading.size, reading.gb_per_s),
                                       std::pair(result->bytes.value_or(0), check::rate_of(result)));
    reading = {rate, size};
  }
  return patient;
}

}  // namespace

void Doctor::add(Report const& report, std::string const& source) {
  auto const& context = report.context;
  auto const name = context.host.empty() ? source : context.host;
  auto& host = hosts_[name];
  auto const first_finding = findings_.size();
  for (auto const& gpu : context.unseen_gpus) {
    if (std::ranges::count(host.unseen, gpu) == 0) host.unseen.push_back(gpu);
  }

  auto const measured = results_with(report, Status::ok);
  auto const failed = results_with(report, Status::failed);
  std::vector<DeviceInfo const*> judged;
  for (auto const& device : report.devices) {
    // A node with a dead GPU must not pass on its CPU.
    bool const asked_for = std::ranges::any_of(expected_.named_devices, std::bind_front(answers_to, std::cref(device)));
    bool const counts =
        device.kind != DeviceKind::cpu || asked_for || std::ranges::count(context.named_devices, device.id) != 0;
    auto const is_it = [&](DeviceInfo const& other) {
      return device.pci.empty() || device.backend != other.backend
                 ? same_hardware(device, other)
                 : device.pci == other.pci && device.uuid == other.uuid;
    };
    if (counts && std::ranges::none_of(host.gpus, is_it)) {
      host.gpus.push_back(
          {.id = device.id, .backend = device.backend, .name = device.name, .uuid = device.uuid, .pci = device.pci});
    }
    if (!expected_.named_devices.empty() && !asked_for) continue;

    auto const own = [&](Result const& result) { return result.device == device.id; };
    auto const from = findings_.size();
    check_failures(filter(failed, own), findings_);
    bool const twin =
        std::ranges::any_of(judged, [&](DeviceInfo const* other) { return same_hardware(device, *other); });
    // A device that only took part in another's cases has nothing to be judged by.
    bool const has_results =
        std::ranges::any_of(report.results, [&](Result const& result) { return own(result) && result.peer.empty(); });
    if (has_results && !twin) {
      judged.push_back(&device);
      check::Findings unheard;
      patients_.push_back(examine(device, filter(measured, own), measured, expected_, counts ? findings_ : unheard));
      patients_.back().host = name;
      // A run that ended early shows no device to be healthy.
      if (!counts || !report.complete || context.trouble) patients_.back().verdict = Verdict::unknown;
      host.has_patient |= counts;
    }
    for (auto& finding : std::span(findings_).subspan(from)) finding.device = device.id;
  }

  if (context.trouble) {
    host.troubled = true;
    findings_.push_back({.code = context.trouble->code,
                         .severity = Severity::fail,
                         .message = context.trouble->message,
                         .advice = "Run `ferry doctor` on that machine, and see dmesg there.",
                         .cost = 1});
  } else if (!report.complete &&
             std::ranges::count(std::span(findings_).subspan(first_finding), "case-failed", &Finding::code) == 0) {
    findings_.push_back(
        check::unsettled("not-measured", "The run ended before all its cases had.", "Run it again, to its end."));
  }
  for (auto& finding : std::span(findings_).subspan(first_finding)) finding.host = name;
  // They are the same on every healthy node, and would bury the rest.
  if (hosts_.size() > 1)
    findings_.erase(std::remove_if(findings_.begin() + static_cast<std::ptrdiff_t>(first_finding), findings_.end(),
                                   check::is_habit),
                    findings_.end());
}

Diagnosis Doctor::diagnose() const {
  Diagnosis diagnosis{Verdict::pass, findings_, patients_, hosts_.size()};
  auto& findings = diagnosis.findings;
  if (hosts_.size() > 1) std::erase_if(findings, check::is_habit);
  check::outliers(patients_, findings);
  check::census(hosts_, expected_, findings);
  // The same order, whatever that of the reports.
  std::ranges::stable_sort(diagnosis.devices, {}, &Patient::host);
  std::ranges::stable_sort(findings, {}, [](Finding const& finding) { return std::tie(finding.host, finding.device); });
  std::ranges::stable_sort(findings, std::greater(), [](Finding const& finding) {
    return std::pair(verdict_of(finding), finding.severity == Severity::info ? 0 : finding.cost);
  });

  // Several ranks of one host may each have the same trouble.
  findings.erase(std::unique(findings.begin(), findings.end()), findings.end());

  std::map<std::pair<std::string, std::string>, Verdict> worst;
  for (auto const& finding : findings) worst.try_emplace({finding.host, finding.device}, verdict_of(finding));
  for (auto& patient : diagnosis.devices)
    patient.verdict = std::max(patient.verdict, worst[{patient.host, patient.id}]);
  if (!findings.empty()) diagnosis.verdict = verdict_of(findings.front());
  if (hosts_.empty()) diagnosis.verdict = Verdict::unknown;
  return diagnosis;
}

}  // namespace ferry
