#include "cli/run_options.hpp"

#include <fmt/format.h>

#include <ferry/backends.hpp>

#include "base/strings.hpp"
#include "measure/plan/spelling.hpp"
#include "measure/runner/runner.hpp"
#include "report/names.hpp"
#include "results/labels.hpp"

namespace ferry {
namespace {

using Text = std::string const&;

void set_check(Sampling& sampling, Check check) {
  if (sampling.check != Check::last_of_repetition && sampling.check != check) {
    throw UsageError("--no-check and --check-every contradict each other");
  }
  sampling.check = check;
}

std::vector<std::string> backend_choices() {
  std::vector<std::string> choices{"auto", "all"};
  for (auto const& backend : backends()) choices.push_back(backend.name);
  return choices;
}

}  // namespace

Flags device_flags(RunOptions& options) {
  return {
      {"backend", "NAME", "auto, cuda, opencl, or all (the best device of each)",
       [&](Text name) { options.devices.backend = lower(trim(name)); }, backend_choices()},
      {"device",
       "WHICH",
       "an id (cuda:0), part of a name, an OpenCL platform (rusticl), best-gpu, best-cpu or all; by default the best",
       [&](Text which) { options.devices.devices.push_back(which); },
       {"best-gpu", "best-cpu", "all"}},
      {"timeout", "TIME", "that one operation may take: seconds, or as 500ms or 2m (60s)",
       [&](Text text) { options.timeout = parse_duration("timeout", text); }},
  };
}

Flags selection_flags(RunOptions& options) {
  auto& selection = options.selection;
  auto const axis = [&](Text name, Text value, Text help) {
    return Flag{name, value, help, [&selection, name](Text values) { add_values(selection, name, values); }, {}, true};
  };
  return {
      {"test-case", "NAMES", "names or globs, repeatable or comma-separated",
       [&](Text list) { std::ranges::copy(split(list, ','), std::back_inserter(selection.cases)); }},
      {"list", "", "show the cases and their axes", [&](Text) { options.list = true; }},
      axis("size", "SIZES", "4096, 4KiB, 1.5MB, 64m; every axis takes lists, and ranges: A..B, A..B:+S, A..B:xF"),
      axis("memory", "KINDS", "pageable, pinned, registered, write-combined, device"),
      axis("offset", "OFFSETS", "of the host side, or a device copy's source, from a page boundary"),
      axis("method", "METHODS", "driver (the plain call), or a case's own; see --list"),
      {"axis", "NAME=VALUES", "any other axis; numa=N measures on that NUMA node",
       [&](Text text) {
         auto const equals = text.find('=');
         if (equals == std::string::npos) throw UsageError(fmt::format("--axis '{}' must be NAME=VALUES", text));
         add_values(selection, text.substr(0, equals), text.substr(equals + 1));
       }},
  };
}

Flags sampling_flags(RunOptions& options) {
  auto& sampling = options.sampling;
  return {
      {"clock", "CLOCK", "host, or device (the default for kernels)",
       [&](Text name) { sampling.clock = choose_name<Clock>("clock", name); }, spellings_of<Clock>()},
      {"iterations", "N", "exactly this many samples; by default adaptive",
       [&](Text text) { sampling.iterations = parse_quantity("--iterations", text, 1, max_iterations); }},
      {"warmup-iterations", "N", "exactly this many warm-ups; by default adaptive",
       [&](Text text) { sampling.warmup_iterations = parse_quantity("--warmup-iterations", text, 0, max_iterations); }},
      {"precision", "PERCENT", "adaptive sampling stops at this half-width of the interval (1%)",
       [&](Text text) { sampling.precision = parse_fraction("precision", text); }},
      {"max-time", "TIME", "or after this much sampling for a result (0.5s)",
       [&](Text text) {
         sampling.max_time = parse_duration("max-time", text);
         options.max_time_given = true;
       }},
      {"no-check", "", "verify no sample", [&](Text) { set_check(sampling, Check::none); }},
      {"check-every", "", "verify every sample, not just each repetition's last",
       [&](Text) { set_check(sampling, Check::every_sample); }},
      {"seed", "N", "of the payload (1)",
       [&](Text text) {
         auto const seed = parse_digits(trim(text));
         if (!seed) throw UsageError(fmt::format("--seed '{}' must be a whole number from 0 to 2^64 - 1", text));
         sampling.seed = *seed;
       }},
      {"bind",
       "WHERE",
       "node (the GPU's NUMA node; the default) or none",
       [&](Text name) {
         sampling.bind = choose("binding", name, {"node", "none"}) == "node";
       },
       {"node", "none"}},
      {"verbose", "", "give every raw sample", [&](Text) { sampling.keep_samples = true; }},
      {"label", "NAME=VALUE", "tag the run, as with driver=580; repeatable",
       [&](Text text) { add_label(options.labels, text); }},
  };
}

}  // namespace ferry
