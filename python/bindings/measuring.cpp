// Running cases, reading files, comparing, and the doctor.

#include <map>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <fmt/ranges.h>

#include <ferry/analyse.hpp>
#include <ferry/compare.hpp>
#include <ferry/files.hpp>
#include <ferry/record.hpp>
#include <ferry/suites.hpp>

#include "base/output_file.hpp"
#include "base/strings.hpp"
#include "bindings.hpp"
#include "measure/context.hpp"
#include "measure/plan/doubts.hpp"
#include "measure/plan/spelling.hpp"
#include "report/names.hpp"
#include "report/run/inventory.hpp"
#include "results/dates.hpp"
#include "results/labels.hpp"
#include "results/link.hpp"
#include "results/runs.hpp"
#include "suites/checkup_steps.hpp"

namespace ferry::python {
namespace {

using Texts = std::vector<std::string>;
using Note = std::function<void(std::string const&)>;
/// A run, and the name of its file.
using Run = std::pair<std::string, Report>;

/// Something that can be written in Ferry's formats. It owns all that it shows.
struct Renderer {
  std::function<std::string(Style const&)> render;
};

/// Paths come as bytes, since they needn't be UTF-8.
std::string path_of(nb::bytes const& path) { return {path.c_str(), path.size()}; }

Recorder::Listener interruptible() { return {.current_changed = check_signals}; }

std::string render_as(Renderer const& renderer, std::string const& format, bool embedded) {
  return renderer.render({.format = choose_name<Format>("format", format), .embedded = embedded});
}

void save(Renderer const& renderer, nb::bytes const& file, std::optional<std::string> const& format_name) {
  auto const path = path_of(file);
  GilReleased const released;
  auto const format = format_name ? choose_name<Format>("format", *format_name) : format_by_extension(path);
  if (!format) {
    throw UsageError(fmt::format("the extension of '{}' names no format; give format=, which is one of {}", path,
                                 fmt::join(names<Format>, ", ")));
  }
  OutputFile(path).write(renderer.render({.format = *format}));
}

Renderer list_devices(std::string const& backend_name) {
  Inventory inventory;
  for (auto const& backend : select_backends(backends(), lower(trim(backend_name)))) {
    auto const found = backend.discover();
    for (auto const& device : found.devices) inventory.devices.push_back(observe(*device));
    for (auto const& problem : found.problems) inventory.problems.emplace_back(backend.name, problem);
  }
  return {[inventory](Style const& style) { return render(inventory, style); }};
}

struct RunRequest {
  Texts cases;
  std::vector<std::pair<std::string, std::string>> axes;
  Texts devices;
  std::string backend;
  Texts labels;
  std::optional<std::string> clock;
  std::optional<std::uint64_t> iterations;
  std::optional<double> max_time;
  std::optional<double> precision;
  std::optional<std::uint64_t> seed;
};

Selection selection_of(RunRequest const& request, Group const& group) {
  Selection selection;
  for (auto const& list : request.cases) std::ranges::copy(split(list, ','), std::back_inserter(selection.cases));
  for (auto const& [axis, values] : request.axes) add_values(selection, axis, values);
  return as_declared(group, selection);
}

Sampling sampling_of(RunRequest const& request, bool survey) {
  Sampling sampling{.iterations = request.iterations, .bind = true};
  if (request.clock) sampling.clock = choose_name<Clock>("clock", *request.clock);
  if (survey) sampling.max_time = survey_max_time;
  if (request.max_time) sampling.max_time = Seconds(*request.max_time);
  sampling.precision = request.precision.value_or(sampling.precision);
  sampling.seed = request.seed.value_or(sampling.seed);
  return sampling;
}

Report run_cases(RunRequest const& request, Note const& note) {
  auto const group = suites::everything();
  auto const selection = selection_of(request, group);
  auto const sampling = sampling_of(request, is_survey(group, selection));
  expand(group, selection);  // refuses a bad sweep before a driver starts
  for (auto const& doubt : doubts_about(group, selection)) note(doubt);
  std::map<std::string, std::string> labels;
  for (auto const& label : request.labels) add_label(labels, label);

  auto const choice = choose_devices(backends(), {.backend = lower(trim(request.backend)), .devices = request.devices});
  for (auto const& text : choice.notes) note(text);
  auto report = record_selection(group, choice, selection, sampling, interruptible());
  report.context.labels = labels;
  return report;
}

std::vector<std::pair<nb::bytes, Report>> read_runs(nb::bytes const& where, bool signing_off, Note const& note) {
  auto const path = path_of(where);
  std::vector<Run> runs;
  {
    GilReleased const released;
    RunReader const reader{.note = [&](std::string const& text) { note(printable(text)); },
                           .gaps = signing_off ? Gaps::judged : Gaps::refused};
    reader.read(path, [&](std::string const& file, Report run) {
      check_signals();
      runs.emplace_back(file, std::move(run));
    });
  }
  std::vector<std::pair<nb::bytes, Report>> named;
  named.reserve(runs.size());
  for (auto& [file, run] : runs) named.emplace_back(nb::bytes(file.data(), file.size()), std::move(run));
  return named;
}

std::optional<double> file_time(nb::bytes const& path) {
  auto const time = time_of_file(path_of(path));
  return time ? std::optional(time->time_since_epoch().count()) : std::nullopt;
}

Renderer show_runs(std::vector<Run> runs) {
  return {[report = merge(std::move(runs))](Style const& style) {
    if (!is_for_people(style.format)) return render(report, style);
    auto const findings = style.format == Format::html ? findings_in(report) : std::vector<Finding>{};
    return render(report, style, findings, analyse(report));
  }};
}

struct SideRequest {
  std::vector<Report> runs;
  std::string device;
  std::string name;
};

Renderer compare_sides(SideRequest a, SideRequest b, std::optional<double> threshold) {
  // The comparison points into them.
  auto const sides = std::make_shared<std::pair<SideRequest, SideRequest> const>(std::move(a), std::move(b));
  auto const side_of = [](SideRequest const& side) { return Side{side.runs, side.device, side.name}; };
  CompareOptions options{.defaults = axis_defaults(suites::everything())};
  options.threshold = threshold.value_or(options.threshold);
  auto const comparison = compare(side_of(sides->first), side_of(sides->second), options);
  return {[sides, comparison](Style const& style) { return render(comparison, style); }};
}

void expect(Expectations* self, Texts selectors, std::optional<std::string> const& link,
            std::optional<double> min_upload, std::optional<double> min_download, std::optional<std::uint64_t> devices,
            std::optional<std::uint64_t> hosts, Texts host_names, std::optional<double> max_age) {
  auto const speed = link ? std::optional(parse_link(*link)) : std::nullopt;
  new (self) Expectations{speed, min_upload, min_download, devices, std::move(selectors), hosts, std::move(host_names)};
  if (max_age) self->max_age = Seconds(*max_age);
  self->now = std::chrono::system_clock::now();
  self->job = job_name();
}

Renderer show_diagnosis(Diagnosis diagnosis, std::optional<Report> run) {
  return {[diagnosis = std::move(diagnosis), run = std::move(run)](Style const& style) {
    return render(diagnosis, style, run ? &*run : nullptr);
  }};
}

/// Each run has a time, in seconds since 1970, if it came from a file.
Renderer judge_runs(std::vector<Run> const& runs, std::vector<std::optional<double>> const& file_times,
                    Expectations const& expected) {
  Doctor doctor(expected);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    auto const& [file, run] = runs[i];
    auto const time = file_times.at(i);
    doctor.add(run, file, time ? std::optional(Moment(Seconds(*time))) : std::nullopt);
  }
  return show_diagnosis(doctor.diagnose(), runs.size() == 1 ? std::optional(runs[0].second) : std::nullopt);
}

std::pair<Renderer, Report> judge_machine(Expectations const& expected, std::string const& backend,
                                          std::optional<double> burn_in) {
  auto request = suites::request_for_machine(expected, lower(trim(backend)));
  if (burn_in) request.burn_in = Seconds(*burn_in);
  auto const checkup = suites::run_checkup(request, checkup_sampling, interruptible());
  return {show_diagnosis(checkup.diagnosis, checkup.report), checkup.report};
}

}  // namespace

void bind_measuring(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Report> const report(module, "Report");
  nb::class_<Renderer>(module, "Renderer")
      .def("render", render_as, WithoutGil())
      .def("save", save, "path"_a, "format"_a.none());

  nb::class_<RunRequest>(module, "RunRequest")
      .def(nb::init<Texts, decltype(RunRequest::axes), Texts, std::string, Texts, std::optional<std::string>,
                    std::optional<std::uint64_t>, std::optional<double>, std::optional<double>,
                    std::optional<std::uint64_t>>(),
           "cases"_a, "axes"_a, "devices"_a, "backend"_a, "labels"_a, "clock"_a.none(), "iterations"_a.none(),
           "max_time"_a.none(), "precision"_a.none(), "seed"_a.none());
  nb::class_<SideRequest>(module, "Side").def(nb::init<std::vector<Report>, std::string, std::string>());
  nb::class_<Expectations>(module, "Expectations")
      .def("__init__", expect, "selectors"_a, "link"_a.none(), "min_upload"_a.none(), "min_download"_a.none(),
           "devices"_a.none(), "hosts"_a.none(), "host_names"_a, "max_age"_a.none())
      .def_prop_ro("signs_off", &Expectations::signs_off);

  module.def("list_devices", list_devices, WithoutGil());
  module.def("run_cases", run_cases, WithoutGil());
  module.def("read_runs", read_runs);
  module.def("file_time", file_time);
  module.def("show_runs", show_runs, WithoutGil());
  module.def("compare_sides", compare_sides, "a"_a, "b"_a, "threshold"_a.none(), WithoutGil());
  module.def("judge_runs", judge_runs, WithoutGil());
  module.def("judge_machine", judge_machine, "expected"_a, "backend"_a, "burn_in"_a.none(), WithoutGil());
}

}  // namespace ferry::python
