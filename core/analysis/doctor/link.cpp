#include "results/link.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "analysis/doctor/checks.hpp"
#include "analysis/doctor/thresholds.hpp"
#include "base/quantity.hpp"

namespace ferry::check {
namespace {

double gb_per_s(LinkSpeed speed) { return ceiling_of(speed).value_or(0); }

struct Dimension {
  std::uint64_t LinkSpeed::*member;
  FindingCode code;
  char const* advice;
};

constexpr std::array<Dimension, 2> dimensions{
    {{&LinkSpeed::width, FindingCode::link_width,
      "Reseat the card and any riser, and check the slot's wiring and its bifurcation in the firmware."},
     {&LinkSpeed::generation, FindingCode::link_generation,
      "Check the slot's speed in the firmware, and any riser or cable: a poor signal makes a link train down."}}};

void check_training(Link const& link, std::optional<LinkSpeed> expected, Findings& findings) {
  auto const found = std::ranges::find(link.hops, link.speed, &Hop::speed);
  auto const hop = found != link.hops.end() ? *found : Hop{};
  auto const now = gb_per_s(link.speed);
  for (auto const& [member, code, advice] : dimensions) {
    // A switch's uplink may trade width for generation, and lose nothing.
    auto const short_of = [&, member = member](LinkSpeed wanted) {
      return link.speed.*member < wanted.*member && (gb_per_s(wanted) == 0 || now < gb_per_s(wanted) * 0.98);
    };
    bool const unexpected = expected && short_of(*expected);
    if (!unexpected && !short_of(link.max)) continue;

    auto const wanted = unexpected ? *expected : link.max;
    auto const lost = 1 - static_cast<double>(link.speed.*member) / static_cast<double>(wanted.*member);
    bool const all_offered = hop.offered.*member != 0 && hop.offered.*member <= link.speed.*member;
    Finding finding{
        code, unexpected ? Severity::fail : (all_offered || expected ? Severity::info : Severity::warn),
        fmt::format("Under load the link{} runs at {}, where {} {}. That takes {} off its ceiling.",
                    hop.pci.empty() ? "" : " at " + hop.pci, describe(link.speed),
                    unexpected ? "--link expects" : "the device can do", describe(wanted), format_percent(lost)),
        advice};
    if (all_offered) {
      finding.message += " It is all that the slot offers.";
      finding.advice = "Only another slot, or another machine, gives more.";
    } else if (finding.severity == Severity::info) {
      finding.advice = "Nothing: --link says that this is expected.";
    } else if (!unexpected && hop.offered.*member == 0) {
      finding.advice += fmt::format(" Some cloud machines are so by design: then say --link gen{}x{}.",
                                    link.speed.generation, link.speed.width);
    }
    finding.cost = lost;
    findings.push_back(std::move(finding));
  }
}

/// The links on which `rate` would be healthy, or failing that, possible.
std::string links_that_fit(double rate) {
  for (auto const least : {threshold::healthy_share, 0.5}) {
    std::vector<std::string> fit;
    for (std::uint64_t width = 16; width != 0; width /= 2) {
      for (std::uint64_t generation = 1; generation <= newest_generation; ++generation) {
        auto const share = rate / gb_per_s({generation, width});
        if (share >= least && share <= 1 && fit.size() < 3) fit.push_back(describe(LinkSpeed{generation, width}));
      }
    }
    if (!fit.empty())
      return fmt::format("{} {}", least == threshold::healthy_share ? "a healthy" : "a slow", fmt::join(fit, " or "));
  }
  return "no PCIe link";
}

void check_rate(Result const& best, LinkSpeed link, DeviceInfo const& device, Findings& findings) {
  auto const share = rate_of(&best) / gb_per_s(link);
  auto message = fmt::format("Pinned {}s reach {} GB/s, which is {} of the {} GB/s that {} carries.",
                             name_of(meaning_of(best.name).direction.value()), format_figure(rate_of(&best)),
                             format_percent(share), format_figure(gb_per_s(link)), describe(link));
  if (share > 1) {
    findings.push_back({FindingCode::above_ceiling, Severity::fail, message + " That can't be.",
                        fmt::format("The link's reading, --link or the measurement is wrong. The figure fits {}.",
                                    links_that_fit(rate_of(&best)))});
  }
  if (share >= threshold::healthy_share) return;
  Finding finding{FindingCode::below_ceiling, share < threshold::failing_share ? Severity::fail : Severity::warn,
                  message + " Healthy machines reach 72 to 91%.",
                  "Run it again on an idle machine. Then check the NUMA node (ferry run --axis numa=0,1), the IOMMU "
                  "(iommu=pt), and lspci -vv for errors, a small MaxPayload or ACS redirection."};
  finding.cost = 1 - share;
  if (device.link && device.link->external) {
    finding.severity = Severity::info;
    finding.advice = "The device is external, and its Thunderbolt or USB4 tunnel sets the pace.";
  } else if (device.other_processes.value_or(0) != 0 || (best.imported && !best.bytes && !best.warnings.empty())) {
    finding.severity = Severity::warn;
    finding.advice = best.imported ? "Run nvbandwidth again at its default buffer size."
                                   : "Run it again when no other process uses the GPU.";
  } else if (!loaded_link(device)) {
    finding.advice = fmt::format("The figure fits {}: read the link under load with `ferry doctor` on that machine.",
                                 links_that_fit(rate_of(&best)));
  }
  findings.push_back(std::move(finding));
}

}  // namespace

bool shows_link(Result const& result) {
  auto const copy = as_host_copy(result);
  return copy && copy->memory != MemoryKind::pageable && copy->method != Method::map && is_large(result) &&
         result.gb_per_s();
}

Result const* best_large_copy(Results const& results, Direction direction) {
  auto const large = filter(results, [&](Result const& result) {
    return shows_link(result) && meaning_of(result.name).direction == direction;
  });
  return large.empty() ? nullptr : *std::ranges::max_element(large, {}, rate_of);
}

std::optional<LinkSpeed> link(DeviceInfo const& device, Results const& results, Expectations const& expected,
                              Findings& findings) {
  auto speed = loaded_link(device);
  if (speed && device.link) check_training(*device.link, expected.link, findings);
  if (!speed && crosses_pcie(device)) speed = expected.link;

  double fastest = 0;
  bool has_minimum = false;
  for (auto const direction : {Direction::upload, Direction::download}) {
    auto const minimum = direction == Direction::upload ? expected.min_upload : expected.min_download;
    auto const* const best = best_large_copy(results, direction);
    if (best == nullptr && minimum) {
      findings.push_back(
          not_judged(FindingCode::not_measured,
                     fmt::format("No large pinned {0} was measured to hold against --min-{0}.", name_of(direction)),
                     "Run `ferry doctor` on that machine."));
    }
    if (best == nullptr) continue;
    fastest = std::max(fastest, rate_of(best));
    has_minimum |= minimum.has_value();
    if (speed) check_rate(*best, *speed, device, findings);
    if (minimum && rate_of(best) < *minimum) {
      findings.push_back(
          {.code = FindingCode::below_minimum,
           .severity = Severity::fail,
           .message = fmt::format("Pinned {0}s reach {1} GB/s, and --min-{0} asks for {2}.", name_of(direction),
                                  format_figure(rate_of(best)), *minimum),
           .advice =
               "See the link and the other findings; `ferry compare` with a good machine's results shows what differs.",
           .cost = 1 - rate_of(best) / *minimum});
    }
  }

  if (fastest == 0 && device.kind != DeviceKind::cpu) {
    findings.push_back(not_judged(FindingCode::not_measured,
                                  "No large copy of pinned memory was measured, and only those show a link's health.",
                                  "Run `ferry doctor` on that machine, or measure 64 MiB with --memory pinned."));
  } else if (!speed && crosses_pcie(device) && !has_minimum) {
    findings.push_back(not_judged(
        FindingCode::link_unknown,
        fmt::format("The link {}. {} GB/s fits {}.", device.link ? "was read only while idle" : "is not known",
                    format_figure(fastest), links_that_fit(fastest)),
        "Say what it should be, such as --link gen4x16, or give --min-upload and --min-download."));
  }
  return speed;
}

}  // namespace ferry::check
