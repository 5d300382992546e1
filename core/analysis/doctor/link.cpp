// The link itself: how it trained, and whether its reading is true.

#include "results/link.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/doctor/checks.hpp"
#include "base/quantity.hpp"

namespace ferry::check {
namespace {

double gb_per_s(LinkSpeed speed) { return ceiling_of(speed).value_or(0); }

struct Dimension {
  std::uint64_t LinkSpeed::*member;
  FindingCode code;
};

constexpr std::array<Dimension, 2> dimensions{
    {{&LinkSpeed::width, FindingCode::link_width}, {&LinkSpeed::generation, FindingCode::link_generation}}};

/// A card with few lanes may still report the 16 of its own bridge, or of its connector.
Link with_models_lanes(Link link, Model const& model) {
  auto const lanes = model.best_link.value_or(link.max).width;
  if (link.speed.width <= lanes) link.max.width = std::min(link.max.width, lanes);
  return link;
}

/// `may_be_design` is for a link whose slot can't be seen, or may be a hypervisor's or a tunnel's.
Severity severity_of_shortfall(bool unexpected, bool excused, bool may_be_design) {
  if (unexpected) return Severity::fail;
  if (excused) return Severity::info;
  return may_be_design ? Severity::warn : Severity::fail;
}

void check_training(Link const& link, std::optional<LinkSpeed> expected, Assessment& assessment) {
  assessment.hold(HealthCheck::link);
  auto const found = std::ranges::find(link.hops, link.speed, &Hop::speed);
  auto const hop = found != link.hops.end() ? *found : Hop{};
  auto const now = gb_per_s(link.speed);
  for (auto const& [member, code] : dimensions) {
    // A switch's uplink may trade width for generation, and lose nothing.
    auto const short_of = [&, member = member](LinkSpeed wanted) {
      return link.speed.*member < wanted.*member &&
             (gb_per_s(wanted) == 0 || now < gb_per_s(wanted) * threshold::same_link);
    };
    bool const unexpected = expected && short_of(*expected);
    if (!unexpected && !short_of(link.max)) continue;

    auto const wanted = unexpected ? *expected : link.max;
    auto restored = link.speed;
    restored.*member = wanted.*member;
    auto const lost = gb_per_s(restored) > 0 ? 1 - now / gb_per_s(restored) : 0;
    bool const all_offered = hop.offered.*member != 0 && hop.offered.*member <= link.speed.*member;
    bool const may_be_design = hop.offered.*member == 0 || link.external || link.virtual_machine.value_or(false);
    Finding finding{
        code, severity_of_shortfall(unexpected, all_offered || expected, may_be_design),
        fmt::format("Under load the link{} runs at {}, where {} {}. That takes {} off its ceiling.",
                    hop.pci.empty() ? "" : " at " + hop.pci, describe(link.speed),
                    unexpected ? "--link expects" : "the device can do", describe(wanted), format_percent(lost)),
        retraining_advice(code)};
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
    assessment.report(HealthCheck::link, std::move(finding));
  }
}

}  // namespace

std::string retraining_advice(FindingCode code) {
  return code == FindingCode::link_width
             ? "Reseat the card and any riser, and check the slot's wiring and its bifurcation in the firmware."
             : "Check the slot's speed in the firmware, and any riser or cable: a poor signal makes a link train down.";
}

std::optional<LinkSpeed> link(Evidence const& evidence, Assessment& assessment) {
  auto const& device = evidence.device;
  auto const expected = evidence.expected.link;
  if (expected && device.kind == DeviceKind::cpu) {
    assessment.advise(not_judged(FindingCode::link_unknown, "It is a CPU, and has no link to hold against --link.",
                                 "If a GPU had this id, see `ferry devices` for what became of it."));
  }
  if (evidence.model.attachment != Attachment::pcie) return std::nullopt;
  if (!device.link || !loaded_link(device)) return expected;

  auto const rate = best_link_rate(evidence.measured);
  if (is_made_up(*device.link, rate)) {
    assessment.advise({FindingCode::link_made_up, Severity::info,
                       fmt::format("The link reads as {}, yet {} GB/s crossed it, so a hypervisor made the reading up.",
                                   describe(device.link->speed), format_figure(rate)),
                       expected ? "Nothing: --link stands in for it." : "The real link can be read on the host."});
    return expected;
  }
  check_training(with_models_lanes(*device.link, evidence.model), expected, assessment);
  // A virtual machine doesn't show a narrower hop beyond the device's own, but its user may know of one.
  bool const hidden_hop = expected && device.link->virtual_machine.value_or(false) && rate <= gb_per_s(*expected);
  return hidden_hop && gb_per_s(*expected) < gb_per_s(device.link->speed) ? *expected : device.link->speed;
}

}  // namespace ferry::check
