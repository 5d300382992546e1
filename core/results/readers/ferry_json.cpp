#include <set>

#include <fmt/format.h>

#include "results/link.hpp"
#include "results/names.hpp"
#include "results/readers/evidence_json.hpp"
#include "results/readers/formats.hpp"
#include "results/readers/node.hpp"
#include "results/time_fields.hpp"

namespace ferry {
namespace {

LinkSpeed read_speed(Node const& node, std::string const& prefix) {
  return {node[prefix + "generation"].count().value_or(0), node[prefix + "width"].count().value_or(0)};
}

Requirements read_requirements(Node const& node) {
  Requirements required{.min_upload = node["min_upload_gb_per_s"].figure(),
                        .min_download = node["min_download_gb_per_s"].figure(),
                        .devices = node["devices"].count()};
  auto const link = read_speed(node, "link_");
  if (link == LinkSpeed{}) return required;
  if (!ceiling_of(link)) node.refuse("it names no PCIe link");
  required.link = link;
  return required;
}

Link read_link(Node const& node) {
  Link link{read_speed(node, ""), read_speed(node, "max_"), node["under_load"].flag(), node["external"].flag()};
  if (node["virtual_machine"]) link.virtual_machine = node["virtual_machine"].flag();
  node["hops"].each_item([&](Node const& hop) {
    link.hops.push_back({hop["pci"].text(), read_speed(hop, ""), read_speed(hop, "offered_")});
  });
  return link;
}

DeviceInfo read_device(Node const& node) {
  // -1 is how Linux says that it doesn't know.
  bool const has_node = node["numa_node"].number().value_or(-1) >= 0;
  return {.id = node["id"].required().text(),
          .backend = node["backend"].text(),
          .name = node["name"].text(),
          .vendor = node["vendor"].text(),
          .driver = node["driver"].text(),
          .kind = node["kind"].named<DeviceKind>().value_or(DeviceKind::gpu),
          .uuid = node["uuid"].text(),
          .pci = node["pci"].text(),
          .compute_units = node["compute_units"].count(),
          .memory_bytes = node["memory_bytes"].count(),
          .max_allocation_bytes = node["max_allocation_bytes"].count(),
          .cache_bytes = node["cache_bytes"].count(),
          .memory_gb_per_s = node["memory_gb_per_s"].figure(),
          .numa_node = has_node ? node["numa_node"].count() : std::nullopt,
          .link = node["link"] ? std::optional(read_link(node["link"])) : std::nullopt,
          .other_processes = node["other_processes"].count(),
          .throttling = node["throttling"].texts(),
          .host = node["host"].text(),
          .platform = node["platform"].text(),
          .hardware = read_hardware(node["hardware"])};
}

Context read_context(Node const& node) {
  Context context{.ferry_version = node["ferry_version"].text(),
                  .date = node["date"].text(),
                  .host = node["host"].text(),
                  .command = node["command"].text(),
                  .seed = node["seed"].count(),
                  .cpus = node["cpus"].count(),
                  .survey = node["survey"].flag(),
                  .check_every = node["check_every"].flag(),
                  .imported_from = node["imported_from"].text(),
                  .named_devices = node["named_devices"].texts(),
                  .notes = node["notes"].texts(),
                  .job = node["job"].text(),
                  .required = read_requirements(node["required"])};
  node["unseen_gpus"].each_item([&](Node const& gpu) {
    context.unseen_gpus.push_back({gpu["pci"].text(), gpu["vendor"].text()});
  });
  node["labels"].each_member([&](std::string const& name, Node const& value) { context.labels[name] = value.text(); });
  if (auto const trouble = node["trouble"]) context.trouble = {trouble["code"].text(), trouble["message"].text()};
  return context;
}

/// A coarse clock can give a sample no time at all.
Nanoseconds read_time(Node const& node) { return Nanoseconds(node.number() == 0 ? 0 : node.figure().value_or(0)); }

Times read_times(Node const& node, Result& result) {
  Times times;
  for (auto const& field : time_fields) {
    times.*field.member = read_time(node[field.name]);
    // With a percentile missing there is no distribution, only a typical time.
    if (!node[field.name]) result.samples = 0;
  }
  times.p50 = read_time(node["p50"].required());
  if (node["ci_low"] && node["ci_high"]) times.interval = {read_time(node["ci_low"]), read_time(node["ci_high"])};
  return times;
}

void read_figures(Node const& node, Result& result) {
  result.verified = node["verified"].flag();
  if (auto const bytes = node["bytes"].count(); bytes.value_or(0) != 0) result.bytes = bytes;
  if (auto const operations = node["operations"].count(); operations.value_or(0) != 0) result.operations = operations;
  result.by_commands = node["by_commands"].flag();
  result.samples = node["samples"].count().value_or(0);
  node["repetitions_ns"].each_item([&](Node const& time) { result.repetitions.push_back(read_time(time)); });
  node["host_repetitions_ns"].each_item([&](Node const& time) { result.host_repetitions.push_back(read_time(time)); });
  node["samples_ns"].each_item([&](Node const& time) { result.raw_samples.push_back(read_time(time)); });
  node["parts"].each_item([&](Node const& part) {
    result.parts.push_back({part["name"].text(), part["device"].text(),
                            part["gb_per_s"].required().figure().value_or(0), part["alone_gb_per_s"].figure()});
  });
  // Only a rate without a size has no time, and an import may have a lane's rate and no total.
  bool const only_rates = !result.bytes && (node["gb_per_s"] || (result.imported && !result.parts.empty()));
  if (node["time_ns"] || !only_rates) result.time = read_times(node["time_ns"].required(), result);
  if (!result.gb_per_s()) result.stated_gb_per_s = node["gb_per_s"].figure();
  node["metrics"].each_member([&](std::string const& name, Node const& value) {
    if (!value.is_text()) result.metrics[name] = value.number().value_or(0);
  });
}

Result read_result(Node const& node) {
  Result result{.name = node["case"].required().text(),
                .device = node["device"].required().text(),
                .peer = node["peer"].text(),
                .clock = node["clock"].named<Clock>().value_or(Clock::host),
                .status = node["status"].required().named<Status>().value_or(Status::ok),
                .reason = node["reason"].text(),
                .warnings = node["warnings"].texts(),
                .imported = node["imported"].flag()};
  node["axes"].each_member([&](std::string const& name, Node const& value) {
    result.axes.emplace_back(name, value.is_text() ? AxisValue(value.text()) : value.count().value_or(0));
  });
  if (result.status == Status::ok) read_figures(node, result);
  return result;
}

Investigation read_investigation(Node const& node) {
  Investigation investigation{node["device"].required().text(), read_background(node["background"])};
  node["experiments"].each_item([&](Node const& result) { investigation.experiments.push_back(read_result(result)); });
  return investigation;
}

}  // namespace

Report from_ferry_json(Node const& root) {
  if (auto const version = root["format_version"].required().count().value_or(0); version != format_version) {
    root["format_version"].refuse(fmt::format("version {} is {}, and this Ferry reads version {}{}", version,
                                              version == 0 ? "unknown" : "newer", format_version,
                                              version == 0 ? "" : "; update Ferry"));
  }
  Report report{.complete = root["complete"].flag(), .context = read_context(root["context"])};
  std::set<std::string> ids;
  root["devices"].each_item([&](Node const& node) {
    auto const& device = report.devices.emplace_back(read_device(node));
    if (!ids.insert(device.id).second) node.refuse("the device '" + device.id + "' is listed twice");
  });
  auto const check_device = [&](Node const& node) {
    auto const id = node["device"].required().text();
    if (!ids.contains(id)) node["device"].refuse("'" + id + "' is not among the devices");
  };
  root["results"].required().each_item([&](Node const& node) {
    report.results.push_back(read_result(node));
    check_device(node);
  });
  root["investigations"].each_item([&](Node const& node) {
    report.investigations.push_back(read_investigation(node));
    check_device(node);
  });
  root["burn_ins"].each_item([&](Node const& node) {
    report.burn_ins.push_back(read_burn_in(node));
    check_device(node);
  });
  return report;
}

}  // namespace ferry
