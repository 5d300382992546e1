#include "results/readers/evidence_json.hpp"

#include "results/names.hpp"

namespace ferry {
namespace {

/// From 0 on, and small enough that sums and products of such numbers stay finite.
std::optional<double> read_amount(Node const& node) {
  auto const amount = node.number();
  if (amount && (*amount < 0 || *amount > 1e30)) node.refuse("it must be from 0 to 1e30");
  return amount;
}

Seconds read_seconds(Node const& node) { return Seconds(read_amount(node).value_or(0)); }

/// Visits the members that have one of the enum's names. Others are a later release's.
template <typename Enum, typename Visit>
void each_known_member(Node const& node, Visit visit) {
  node.each_member([&](std::string const& name, Node const& member) {
    if (auto const known = find_name<Enum>(name)) visit(*known, member);
  });
}

Period read_period(Node const& node) {
  Period period{.end = read_seconds(node["end_s"].required()), .throttling = node["throttling"].texts()};
  each_known_member<Load>(node, [&](Load load, Node const& progress) {
    period.loads[load] = {progress["rounds"].required().count().value_or(0),
                          read_amount(progress["amount"].required()).value_or(0),
                          read_seconds(progress["longest_round_s"].required())};
  });
  each_known_member<Sensor>(node, [&](Sensor sensor, Node const& value) {
    if (auto const number = value.number()) period.sensors[sensor] = *number;
  });
  return period;
}

}  // namespace

HardwareReadings read_hardware(Node const& node) {
  HardwareReadings readings{.needs_root = node["needs_root"].flag(),
                            .iommu = node["iommu"].named<Iommu>(),
                            .bar_bytes = node["bar_bytes"].count(),
                            .vbios = node["vbios"].text(),
                            .active_nvlinks = node["active_nvlinks"].count(),
                            .remapping = node["remapping"].named<Remapping>(),
                            .counted_for = read_seconds(node["counted_for_s"])};
  if (node["confidential"]) readings.confidential = node["confidential"].flag();
  node["path"].each_item([&](Node const& function) {
    readings.path.push_back({.pci = function["pci"].text(),
                             .max_payload = function["max_payload"].count().value_or(0),
                             .max_payload_supported = function["max_payload_supported"].count().value_or(0),
                             .max_read_request = function["max_read_request"].count().value_or(0),
                             .aspm = function["aspm"].flag(),
                             .acs_redirect = function["acs_redirect"].flag()});
  });
  each_known_member<ErrorKind>(node["errors"], [&](ErrorKind kind, Node const& count) {
    readings.errors[kind] = {count["before"].required().count().value_or(0),
                             count["after"].required().count().value_or(0)};
  });
  return readings;
}

Background read_background(Node const& node) {
  return {.cpu_share = read_amount(node["cpu_share"]),
          .busy_cpus = read_amount(node["busy_cpus"]),
          .link_gb_per_s = read_amount(node["link_gb_per_s"]),
          .compute_share = read_amount(node["compute_share"])};
}

BurnIn read_burn_in(Node const& node) {
  BurnIn burn_in{.device = node["device"].required().text(),
                 .planned = read_seconds(node["planned_s"].required()),
                 .finished = node["finished"].flag(),
                 .failure = node["failure"].text(),
                 .memory_bytes = node["memory_bytes"].count().value_or(0)};
  each_known_member<Load>(node["skipped"], [&](Load load, Node const& why) { burn_in.skipped[load] = why.text(); });
  Seconds reached{};
  node["periods"].each_item([&](Node const& period) {
    auto const end = burn_in.periods.emplace_back(read_period(period)).end;
    if (end <= reached) period["end_s"].refuse("a period must end after the one before it");
    reached = end;
  });
  return burn_in;
}

}  // namespace ferry
