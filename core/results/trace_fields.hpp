#pragma once

#include "results/fields.hpp"
#include "results/names.hpp"
#include "results/trace.hpp"

// The trace file. docs/formats.md describes it.

namespace ferry {

void fields(auto& file, Is<Tally> auto& tally) {
  file.required("calls", tally.calls);
  file.required("bytes", tally.bytes);
  file.always("time_ns", tally.time, Number::whole_time);
}

void fields(auto& file, Is<CallSite> auto& place) {
  file.always("stack", place.stack);
  file.given("function", place.function);
  file.given("file", place.file);
  file.given("line", place.line);
  file.given("python", place.python);
  file.given("library", place.library);
  file.given("copier", place.copier);
}

void fields(auto& file, Is<SizeBin> auto& bin) {
  file.required("from", bin.from);
  fields(file, bin.copies);
}

void fields(auto& file, Is<CopySite> auto& site) {
  file.required("direction", site.direction);
  file.required("memory", site.memory);
  fields(file, site.copies);
  fields(file, site.place);
  file.given("backend", site.device.backend);
  file.given("device", site.device.name);
  file.always("waits", site.waits);
  file.given("sizes", site.sizes);
  file.when(site.misaligned.calls != 0, "misaligned", site.misaligned);
  file.when(site.misaligned.calls != 0, "offset", site.offset);
}

void fields(auto& file, Is<PinningSite> auto& site) {
  fields(file, site.allocations);
  file.always("freed", site.freed);
  fields(file, site.place);
}

void finding_fields(auto& file, Is<TraceFinding> auto& finding, std::string const& host) {
  file.required("code", finding.code);
  file.required("severity", finding.severity);
  file.derived("host", host);
  file.given("device", finding.device);
  file.always("message", finding.message);
  file.always("advice", finding.advice);
  file.given("saving_ns", finding.saving, Number::whole_time);
}

void context_fields(auto& file, Is<Trace> auto& trace) {
  file.given("ferry_version", trace.ferry_version);
  file.given("date", trace.date);
  file.given("host", trace.host);
  file.given("command", trace.command);
}

void fields(auto& file, Is<Trace> auto& trace) {
  file.derived("format", std::string_view("ferry-trace"));
  file.derived("format_version", trace_format_version);
  file.always("context", trace, [](auto& inner, auto& same) { context_fields(inner, same); });
  file.always("run_time_ns", trace.run_time, Number::whole_time);
  file.given("running", trace.running);
  file.when(!trace.running, "exit_code", trace.exit_code);
  file.derived("complete", trace.gaps().empty());
  file.always("watched", trace.watched);
  file.always("unwatched", trace.unwatched);
  file.always("dropped", trace.dropped);
  file.given("untimed", trace.untimed);
  file.given("budget", trace.budget);
  file.derived("verdict", trace.verdict());
  file.given("notes", trace.notes);
  file.required("sites", trace.sites);
  file.always("pinnings", trace.pinnings);
  file.always("findings", trace.findings, [&](auto& inner, auto& each) { finding_fields(inner, each, trace.host); });
}

}  // namespace ferry
