// Devices and hosts against their peers.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/doctor/checks.hpp"
#include "analysis/doctor/thresholds.hpp"
#include "base/quantity.hpp"
#include "results/statistics.hpp"

namespace ferry::check {
namespace {

std::string driver_for(std::string const& vendor) {
  if (vendor == "AMD") return "ROCm's OpenCL (rocm-opencl-icd) or Mesa's (mesa-opencl-icd)";
  return vendor == "Intel" ? "intel-opencl-icd" : "NVIDIA's driver";
}

void check_unseen(std::string const& name, Host const& host, Findings& findings) {
  for (auto const& gpu : host.unseen) {
    // Under a scheduler each rank may see only its own.
    if (std::ranges::count(host.gpus, gpu.pci, &DeviceInfo::pci) != 0) continue;
    findings.push_back(
        {FindingCode::device_missing, Severity::warn,
         fmt::format("No backend sees the {} GPU at {}.", gpu.vendor, gpu.pci),
         fmt::format(
             "Install {}. If it is there, see dmesg, and whether a container or CUDA_VISIBLE_DEVICES hides the GPU.",
             driver_for(gpu.vendor)),
         name});
  }
}

std::string model_of(Host const& host) { return host.gpus.empty() ? "" : host.gpus[0].name; }

/// For each model the most common number on a host, and the larger of two that tie.
std::map<std::string, std::size_t> usual_counts(std::map<std::string, Host> const& hosts) {
  std::map<std::pair<std::string, std::size_t>, std::size_t> tally;
  for (auto const& entry : hosts) {
    if (entry.second.gpus.empty()) continue;
    ++tally[{model_of(entry.second), entry.second.gpus.size()}];
    ++tally[{"", entry.second.gpus.size()}];
  }
  std::map<std::string, std::size_t> usual;
  std::map<std::string, std::size_t> most;
  for (auto const& [key, count] : tally) {
    if (count < most[key.first]) continue;
    most[key.first] = count;
    usual[key.first] = key.second;
  }
  return usual;
}

}  // namespace

void outliers(std::vector<JudgedDevice>& devices, Findings& findings) {
  using Peers = std::vector<std::pair<double, JudgedDevice*>>;
  std::map<std::tuple<std::string, Figure, std::uint64_t>, Peers> groups;
  for (auto& judged : devices) {
    for (auto const& [what, reading] : judged.readings) {
      if (!judged.name.empty()) groups[{judged.name, what, reading.size}].emplace_back(reading.gb_per_s, &judged);
    }
  }
  std::map<JudgedDevice const*, Finding> found;
  for (auto const& [key, peers] : groups) {
    std::vector<double> values(peers.size());
    std::ranges::transform(peers, values.begin(), &Peers::value_type::first);
    // The median, and the median distance from it, stay where they are with up to half the devices bad. Of two
    // devices, the faster is all that there is to go by.
    auto const usual = peers.size() == 2 ? std::ranges::max(values) : median(values);
    for (auto& value : values) value = std::abs(value - usual);
    auto const deviation = peers.size() == 2 ? 0 : 1.4826 * median(values);
    for (auto const& [rate, judged] : peers) {
      auto const lost = 1 - rate / usual;
      judged->readings.at(std::get<Figure>(key)).slow = lost > threshold::outlier;
      if (lost <= threshold::outlier || usual - rate <= threshold::outlier_deviations * deviation) continue;
      auto& finding = found
                          .try_emplace(judged, Finding{FindingCode::outlier, Severity::warn, "",
                                                       "Compare its link and NUMA node with a peer's. If they match, "
                                                       "swap the card with a good one to tell card from slot.",
                                                       judged->host, judged->id})
                          .first->second;
      finding.message += fmt::format("{}Its {} reaches {} GB/s, {} below the usual {} among {} of its model.",
                                     finding.message.empty() ? "" : " ", name_of(std::get<Figure>(key)),
                                     format_figure(rate), format_percent(lost), format_figure(usual), peers.size());
      finding.cost = std::max(finding.cost, lost);
    }
  }
  for (auto& entry : found) findings.push_back(std::move(entry.second));
}

void device_counts(std::map<std::string, Host> const& hosts, Expectations const& expected, Findings& findings) {
  auto usual = usual_counts(hosts);
  for (auto const& [name, host] : hosts) {
    check_unseen(name, host, findings);
    // Its trouble is the finding, and says nothing of how many devices it has.
    if (host.troubled && host.gpus.empty()) continue;
    auto const wanted = expected.devices.value_or(usual[model_of(host)]);
    if (host.gpus.size() < wanted) {
      findings.push_back({FindingCode::device_missing, Severity::fail,
                          fmt::format("It has {} of the {} GPUs that {}.", host.gpus.size(), wanted,
                                      expected.devices ? "--expect-devices asks for" : "its peers have"),
                          "See `ferry devices` and dmesg there. If that number is right, say so with --expect-devices.",
                          name, "", 1});
    } else if (!host.has_judged_device && !host.troubled) {
      findings.push_back(
          not_judged(host.gpus.empty() ? FindingCode::no_gpu : FindingCode::not_measured,
                     host.gpus.empty() ? "No GPU was found, so there is none to judge." : "No device was measured.",
                     "`ferry devices` says why. To judge a CPU device, give its id, as in --device opencl:0."));
      findings.back().host = name;
    }
  }
}

}  // namespace ferry::check
