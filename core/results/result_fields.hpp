#pragma once

#include <ferry/results.hpp>

#include "results/fields.hpp"
#include "results/json.hpp"
#include "results/names.hpp"
#include "results/time_fields.hpp"

// The result file. docs/results.schema.json describes each field.

namespace ferry {

void speed_fields(auto& file, Is<LinkSpeed> auto& speed, std::string_view generation, std::string_view width) {
  file.given(generation, speed.generation);
  file.given(width, speed.width);
}

void fields(auto& file, Is<Hop> auto& hop) {
  file.always("pci", hop.pci);
  speed_fields(file, hop.speed, "generation", "width");
  speed_fields(file, hop.offered, "offered_generation", "offered_width");
}

void fields(auto& file, Is<Link> auto& link) {
  speed_fields(file, link.speed, "generation", "width");
  speed_fields(file, link.max, "max_generation", "max_width");
  file.always("under_load", link.under_load);
  file.given("external", link.external);
  file.given("virtual_machine", link.virtual_machine);
  file.given("hops", link.hops);
}

void fields(auto& file, Is<PciFunction> auto& function) {
  file.always("pci", function.pci);
  file.always("max_payload", function.max_payload);
  file.always("max_payload_supported", function.max_payload_supported);
  file.always("max_read_request", function.max_read_request);
  file.always("aspm", function.aspm);
  file.always("acs_redirect", function.acs_redirect);
}

void fields(auto& file, Is<ErrorCount> auto& count) {
  file.required("before", count.before);
  file.required("after", count.after);
  file.given("lost", count.is_lost);
}

void fields(auto& file, Is<HardwareReadings> auto& readings) {
  file.given("path", readings.path);
  file.given("needs_root", readings.needs_root);
  file.given("iommu", readings.iommu);
  file.given("bar_bytes", readings.bar_bytes);
  file.given("confidential", readings.confidential);
  file.given("vbios", readings.vbios);
  file.given("active_nvlinks", readings.active_nvlinks);
  file.given("remapping", readings.remapping);
  file.given("errors", readings.errors);
  file.when(!readings.errors.empty(), "counted_for_s", readings.counted_for);
  file.given("xids", readings.xids);
  file.given("power_limit_watts", readings.power_limit_watts, Number::rate);
  file.given("default_power_limit_watts", readings.default_power_limit_watts, Number::rate);
}

void fields(auto& file, Is<DeviceInfo> auto& device) {
  file.required("id", device.id);
  file.always("backend", device.backend);
  file.given("name", device.name);
  file.given("vendor", device.vendor);
  file.given("driver", device.driver);
  file.given("platform", device.platform);
  file.given("architecture", device.architecture);
  file.always("kind", device.kind);
  file.given("uuid", device.uuid);
  file.given("pci", device.pci);
  file.given("compute_units", device.compute_units);
  file.given("clock_mhz", device.clock_mhz, Number::rate);
  file.given("memory_bytes", device.memory_bytes);
  file.given("max_allocation_bytes", device.max_allocation_bytes);
  file.given("cache_bytes", device.cache_bytes);
  file.given("memory_gb_per_s", device.memory_gb_per_s, Number::rate);
  file.given("numa_node", device.numa_node, Number::or_unknown);
  file.given("link", device.link);
  file.given("other_processes", device.other_processes);
  file.given("throttling", device.throttling);
  file.given("host", device.host);
  file.given("hardware", device.hardware);
}

void fields(auto& file, Is<BusGpu> auto& gpu) {
  file.always("pci", gpu.pci);
  file.always("vendor", gpu.vendor);
}

void fields(auto& file, Is<Trouble> auto& trouble) {
  file.always("code", trouble.code);
  file.always("message", trouble.message);
}

void fields(auto& file, Is<Requirements> auto& required) {
  file.if_any(required.link, [&](auto& link) { speed_fields(file, link, "link_generation", "link_width"); });
  file.given("min_upload_gb_per_s", required.min_upload, Number::rate);
  file.given("min_download_gb_per_s", required.min_download, Number::rate);
  file.given("devices", required.devices);
}

void fields(auto& file, Is<Context> auto& context) {
  file.given("ferry_version", context.ferry_version);
  file.given("date", context.date);
  file.given("host", context.host);
  file.given("command", context.command);
  file.given("seed", context.seed);
  file.given("cpus", context.cpus);
  file.given("survey", context.survey);
  file.given("check_every", context.check_every);
  file.given("share", context.share);
  file.given("imported_from", context.imported_from);
  file.given("named_devices", context.named_devices);
  file.given("unseen_gpus", context.unseen_gpus);
  file.given("trouble", context.trouble);
  file.given("notes", context.notes);
  file.given("labels", context.labels);
  file.given("job", context.job);
  file.given("threshold", context.threshold, Number::amount);
  file.given("required", context.required);
}

void fields(auto& file, Is<Part> auto& part) {
  file.always("name", part.name);
  file.always("device", part.device);
  file.required("gb_per_s", part.gb_per_s, Number::rate);
  file.given("alone_gb_per_s", part.alone_gb_per_s, Number::rate);
}

/// A result without samples knows only its typical time.
void times_fields(auto& file, Is<Times> auto& times, bool has_samples) {
  for (auto const& [name, member] : time_fields) {
    if (member == &Times::p50) {
      file.required(name, times.*member);
    } else {
      file.when(has_samples, name, times.*member);
    }
  }
  file.if_all(times.interval, [&](auto& interval) {
    file.always("ci_low", interval.low);
    file.always("ci_high", interval.high);
  });
}

void fields(auto& file, Is<TurnTimes> auto& turns) {
  file.required("id", turns.id);
  file.required("times_ns", turns.times);
}

void figure_fields(auto& file, Is<Result> auto& result) {
  file.always("verified", result.verified);
  file.given("bytes", result.bytes);
  file.given("samples", result.samples);
  file.derived("gb_per_s", result.gb_per_s());
  file.given("operations", result.operations);
  file.derived("gop_per_s", result.gop_per_s());
  file.given("by_commands", result.by_commands);
  file.given("time_ns", result.time,
             [&](auto& inner, auto& times) { times_fields(inner, times, result.samples != 0); });
  file.given("repetitions_ns", result.repetitions);
  file.given("host_repetitions_ns", result.host_repetitions);
  file.given("turns", result.turns);
  file.given("yardstick_ns", result.yardstick);
  file.given("parts", result.parts);
  file.given("metrics", result.metrics);
  file.given("samples_ns", result.raw_samples);
}

void fields(auto& file, Is<Result> auto& result) {
  file.required("case", result.name);
  file.required("device", result.device);
  file.given("peer", result.peer);
  file.always("axes", result.axes);
  file.required("status", result.status);
  file.given("reason", result.reason);
  file.always("clock", result.clock);
  file.given("imported", result.imported);
  if (result.status == Status::ok) figure_fields(file, result);
  file.always("warnings", result.warnings);
}

void fields(auto& file, Is<Background> auto& background) {
  file.given("cpu_share", background.cpu_share, Number::amount);
  file.given("busy_cpus", background.busy_cpus, Number::amount);
  file.given("link_gb_per_s", background.link_gb_per_s, Number::amount);
  file.given("compute_share", background.compute_share, Number::amount);
}

void fields(auto& file, Is<Investigation> auto& investigation) {
  file.required("device", investigation.device);
  file.always("background", investigation.background);
  file.always("experiments", investigation.experiments);
}

void fields(auto& file, Is<MemoryTest> auto& test) {
  file.required("bytes", test.bytes);
  file.given("free_bytes", test.free_bytes);
  file.given("bounded_by", test.bounded_by);
  file.given("doubt", test.doubt);
  file.given("held_for_s", test.held_for);
  file.given("gb_per_s", test.gb_per_s, Number::amount);
}

void fields(auto& file, Is<CountedPace> auto& pace) {
  file.required("per_cycle", pace.per_cycle, Number::rate);
  file.required("clock_mhz", pace.clock_mhz, Number::rate);
  file.required("slowest_unit", pace.slowest_unit);
  file.required("slowest_per_cycle", pace.slowest_per_cycle, Number::rate);
  file.required("lowest_clock_mhz", pace.lowest_clock_mhz, Number::rate);
}

void fields(auto& file, Is<Pace> auto& pace) {
  file.required("gop_per_s", pace.gop_per_s, Number::amount);
  file.given("sensed_clock_mhz", pace.sensed_clock_mhz, Number::amount);
  file.given("throttling", pace.throttling);
  file.given("counted", pace.counted);
  file.given("lower_bound", pace.is_lower_bound);
}

void fields(auto& file, Is<TypeTest> auto& test) {
  file.required("type", test.type);
  file.given("skipped", test.skipped);
  file.given("doubt", test.doubt);
  file.given("units", test.units);
  file.given("pace", test.pace);
}

void fields(auto& file, Is<SelfTest> auto& test) {
  file.required("device", test.device);
  file.given("memory", test.memory);
  file.always("units", test.units);
}

void fields(auto& file, Is<Freeze> auto& freeze) {
  file.given("device", freeze.device);
  file.always("during", freeze.during);
  file.required("length_s", freeze.length);
}

void fields(auto& file, Is<Period::Progress> auto& progress) {
  file.required("rounds", progress.rounds);
  file.required("amount", progress.amount, Number::amount);
  file.required("longest_round_s", progress.longest_round);
}

void fields(auto& file, Is<Period> auto& period) {
  file.required("end_s", period.end);
  file.given("rest_s", period.rest);
  file.by_name(period.loads);
  file.by_name(period.sensors);
  file.given("throttling", period.throttling);
}

void fields(auto& file, Is<BurnIn> auto& burn_in) {
  file.required("device", burn_in.device);
  file.required("planned_s", burn_in.planned);
  file.always("finished", burn_in.finished);
  file.given("failure", burn_in.failure);
  file.given("skipped", burn_in.skipped);
  file.always("memory_bytes", burn_in.memory_bytes);
  file.given("pattern_cycles", burn_in.pattern_cycles);
  file.given("retention_s", burn_in.retention);
  file.given("memory_bounded_by", burn_in.memory_bounded_by);
  file.given("types", burn_in.types);
  file.given("doubts", burn_in.doubts);
  file.always("periods", burn_in.periods);
}

void fields(auto& file, Is<MergedRun> auto& run) {
  file.always("file", run.file);
  file.given("file_time_s", run.file_time);
  file.always("label", run.label);
  file.given("given_host", run.given_host);
  file.always("complete", run.complete);
  file.always("context", run.context);
  file.always("devices", run.devices);
  file.given("freezes", run.freezes);
}

void fields(auto& file, Is<Report> auto& report) {
  file.derived("format", std::string_view("ferry-results"));
  file.derived("format_version", format_version);
  file.always("complete", report.complete);
  file.always("context", report.context);
  file.always("devices", report.devices);
  file.required("results", report.results);
  file.given("investigations", report.investigations);
  file.given("self_tests", report.self_tests);
  file.given("freezes", report.freezes);
  file.given("burn_ins", report.burn_ins);
  file.given("against", report.against);
  file.given("merged", report.merged);
}

}  // namespace ferry
