// Links between devices that fail, or that go through the host.

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "analysis/doctor/checks.hpp"
#include "analysis/doctor/peer_matrix.hpp"

namespace ferry::check {
namespace {

Results between_peers(Report const& report, Status status) {
  return filter(results_with(report, status), [](Result const& each) {
    return !each.peer.empty() && each.peer != each.device && is_kind(each, CaseKind::peer_copy);
  });
}

/// Either end may be at fault.
void check_failures(Report const& report, Assessments const& assessments) {
  std::set<std::string_view> told;
  for (auto const* copy : between_peers(report, Status::failed)) {
    for (auto const* end : {&copy->device, &copy->peer}) {
      if (!assessments.contains(*end) || !told.insert(*end).second) continue;
      assessments.at(*end)->report(
          HealthCheck::peer_links,
          {.code = FindingCode::case_failed,
           .severity = Severity::fail,
           .message = fmt::format("The link from {} to {} fails: {}", copy->device, copy->peer, copy->reason),
           .advice = "Keep programs from copying between them. ACS, a translating IOMMU or a bad bridge can spoil "
                     "peers' data; dmesg may say which.",
           .cost = 1});
    }
  }
}

/// Other tools switch peer access off on purpose, so only Ferry's own results tell.
void check_detours(Report const& report, Assessments const& assessments) {
  std::map<std::string_view, std::set<std::string_view>> detours;
  std::set<std::string_view> linked;
  for (auto const* copy : between_peers(report, Status::ok)) {
    if (copy->imported) continue;
    if (goes_through_host(*copy)) {
      detours[copy->device].insert(copy->peer);
    } else {
      linked.insert({copy->device, copy->peer});
    }
  }
  auto const is_cut_off = [&](std::string_view id) { return !linked.empty() && !linked.contains(id); };
  if (detours.empty()) return;
  DeviceIndex const devices(report);
  auto const has_fabric = [&](std::string_view id) {
    auto const* const device = devices.find(id);
    return device != nullptr && model_of(*device).fabric == Fabric::all_to_all && !is_partition(*device);
  };
  for (auto const& [device, peers] : detours) {
    if (!assessments.contains(device)) continue;
    Finding finding{FindingCode::peer_through_host, Severity::info,
                    fmt::format("Its copies to {} go through the host.", fmt::join(peers, ", ")),
                    "Many boards and consumer GPUs have no peer access; nvidia-smi topo -p2p r says why."};
    bool const others_fault = !is_cut_off(device) && std::ranges::all_of(peers, is_cut_off);
    if (!has_fabric(device) || std::ranges::none_of(peers, has_fabric) || others_fault) {
      assessments.at(device)->advise(finding);
      continue;
    }
    finding.severity = is_cut_off(device) ? Severity::fail : Severity::warn;
    finding.advice = "Its model has NVLink to every other: see nvidia-smi nvlink -s, and the fabric manager's log.";
    assessments.at(device)->report(HealthCheck::peer_links, finding);
  }
}

}  // namespace

void peer_routes(Report const& report, Assessments const& assessments) {
  check_failures(report, assessments);
  check_detours(report, assessments);
}

}  // namespace ferry::check
