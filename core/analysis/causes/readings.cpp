// Causes that a reading tells of. Most can only be guessed from it, since Ferry changes no setting to try.

#include <algorithm>
#include <functional>

#include <fmt/ranges.h>

#include "analysis/causes/inquiry.hpp"
#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "results/link.hpp"

namespace ferry::cause {
namespace {

Answer without_path(Inquiry const& inquiry) {
  return not_examined(inquiry.hardware().needs_root ? "only root can read it: run the doctor with sudo"
                                                    : "the PCI settings can't be read");
}

/// A guest sees its own device, and made-up bridges or none.
Answer clear_on_path(Inquiry const& inquiry, std::string const& evidence) {
  if (!inquiry.in_virtual_machine()) return ruled_out(evidence);
  return not_examined("a virtual machine doesn't show the host's setting");
}

/// Nothing if none of these is counted.
std::optional<std::uint64_t> growth_of(HardwareReadings const& hardware, std::initializer_list<ErrorKind> kinds) {
  std::optional<std::uint64_t> total;
  for (auto const kind : kinds) {
    if (hardware.errors.contains(kind)) total = total.value_or(0) + hardware.errors.at(kind).growth();
  }
  return total;
}

}  // namespace

Answer narrow_link(Inquiry const& inquiry) {
  auto const& read = inquiry.evidence.device.link;
  if (!inquiry.link || !read) return not_examined("there is no reading of a PCIe link");
  auto const ceiling = ceiling_of(*inquiry.link).value_or(0);
  auto const speed = describe(*inquiry.link);
  if (ceiling < ceiling_of(read->max).value_or(0)) {
    Answer answer{Standing::shown,
                  fmt::format("the link runs at {}, where the device can do {}", speed, describe(read->max)),
                  "See the finding about the link."};
    if (!inquiry.symptoms.below_ceiling) return answer;
    return {Standing::guessed, answer.evidence + ", but copies are slow even for that", answer.advice};
  }
  // Half the lanes, or the generation before, carry half as much.
  auto const rate = check::best_link_rate(inquiry.evidence.measured);
  if (inquiry.in_virtual_machine() && rate <= ceiling / 2) {
    return {Standing::guessed,
            fmt::format("{} GB/s would fit a narrower hop than {}, which a virtual machine can't see",
                        format_figure(rate), speed),
            "Read the path on the host, or state the real link with --link."};
  }
  return ruled_out(fmt::format("the link runs at {}", speed));
}

Answer link_errors(Inquiry const& inquiry) {
  auto const& hardware = inquiry.hardware();
  auto const growth = growth_of(hardware, {ErrorKind::replays, ErrorKind::aer_corrected});
  if (!growth) return not_examined("there is no counter of replays or AER errors");
  auto const evidence =
      fmt::format("the link corrected {} in {}", counted(*growth, "error"), format_duration(hardware.counted_for));
  if (!check::has_many_link_errors(hardware)) return ruled_out(evidence);
  auto const enough = threshold::slowing_link_errors_a_second * hardware.counted_for.count();
  return {static_cast<double>(*growth) >= enough ? Standing::shown : Standing::guessed, evidence,
          "Reseat the card and any riser or cable."};
}

Answer packet_size(Inquiry const& inquiry) {
  constexpr std::uint64_t usual = 256;
  auto const& path = inquiry.hardware().path;
  if (path.empty()) return without_path(inquiry);
  auto const payload = max_payload_of(inquiry.evidence.device);
  if (!payload) return not_examined("a virtual machine doesn't show the host's setting");
  auto const request = path.front().max_read_request;
  auto const evidence = fmt::format("MaxPayload is {} bytes, and MaxReadRequest {}", *payload, request);
  if (*payload >= usual && request >= usual) return ruled_out(evidence);
  auto const weakest = std::ranges::min(path, {}, &PciFunction::max_payload_supported);
  if (weakest.max_payload_supported < usual && request >= usual) {
    return {Standing::guessed, evidence, fmt::format("{} supports no more: try another slot.", weakest.pci)};
  }
  return {Standing::guessed, evidence, "Raise them in the firmware, or boot with pci=pcie_bus_perf."};
}

Answer aspm(Inquiry const& inquiry) {
  auto const& path = inquiry.hardware().path;
  if (path.empty()) return without_path(inquiry);
  auto const sleepy = std::ranges::find_if(path, &PciFunction::aspm);
  if (sleepy == path.end()) return clear_on_path(inquiry, "no link on the path may sleep");
  return {Standing::guessed, fmt::format("the link of {} may sleep between packets", sleepy->pci),
          "Switch ASPM off in the firmware, or boot with pcie_aspm.policy=performance."};
}

Answer acs(Inquiry const& inquiry) {
  auto const& path = inquiry.hardware().path;
  if (path.empty()) return without_path(inquiry);
  auto const bridge = std::find_if(path.begin() + 1, path.end(), std::mem_fn(&PciFunction::acs_redirect));
  if (bridge == path.end()) return clear_on_path(inquiry, "no bridge on the path redirects peers' traffic");
  return {Standing::guessed, fmt::format("{} sends peers' traffic up to the root port", bridge->pci),
          "Switch ACS off in the firmware, unless virtual machines need it."};
}

Answer iommu(Inquiry const& inquiry) {
  auto const mode = inquiry.hardware().iommu;
  if (!mode) return not_examined("its mode can't be read");
  if (mode != Iommu::translating) return clear_on_path(inquiry, "no IOMMU translates the device's addresses");
  return {Standing::guessed, "the IOMMU translates every address", "Boot with iommu=pt."};
}

Answer small_bar(Inquiry const& inquiry) {
  auto const bar = inquiry.hardware().bar_bytes;
  auto const memory = inquiry.evidence.device.memory_bytes;
  if (!bar || !memory) return not_examined("the BAR's size can't be read");
  auto const evidence =
      fmt::format("peers see {} of memory through a BAR of {}", format_rough_size(*memory), format_rough_size(*bar));
  if (*bar >= *memory) return ruled_out(evidence);
  return {Standing::guessed, evidence, "Switch on Resizable BAR and Above 4G Decoding in the firmware."};
}

Answer confidential(Inquiry const& inquiry) {
  auto const enabled = inquiry.hardware().confidential;
  if (!enabled) return not_examined("only NVML tells");
  if (!*enabled) return ruled_out("confidential computing is off");
  return {Standing::shown, "confidential computing is on, so the CPU encrypts every copy into a bounce buffer",
          "That is its price, and no fault of the link."};
}

Answer memory_errors(Inquiry const& inquiry) {
  auto const growth = growth_of(inquiry.hardware(), {ErrorKind::ecc_corrected, ErrorKind::ecc_uncorrected});
  if (!growth) return not_examined("there is no counter of ECC errors");
  auto const evidence = fmt::format("the memory had {} under load", counted(*growth, "error"));
  if (*growth == 0) return ruled_out(evidence);
  return {Standing::guessed, evidence, "Run a burn-in (--duration 10m), and replace the GPU if the count grows."};
}

Answer throttling(Inquiry const& inquiry) {
  auto const& device = inquiry.evidence.device;
  if (device.throttling.empty()) {
    return device.other_processes ? ruled_out("the driver reports none") : not_examined("only NVML tells");
  }
  return {inquiry.symptoms.memory ? Standing::shown : Standing::guessed,
          fmt::format("the GPU is slowed by {}", fmt::join(device.throttling, " and ")),
          "Check its cooling and power supply."};
}

}  // namespace ferry::cause
