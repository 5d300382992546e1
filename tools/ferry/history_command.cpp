#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include <ferry/files.hpp>
#include <ferry/history.hpp>
#include <ferry/suites.hpp>

#include "base/strings.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "device/identity.hpp"
#include "device/selectors.hpp"
#include "measure/plan/spelling.hpp"
#include "results/readers/folder.hpp"
#include "tools/ferry/commands.hpp"

namespace ferry {
namespace {

/// The figures that `--device` and `--test-case` ask for.
struct Choice {
  std::vector<std::string> devices{};
  std::vector<std::string> cases{};

  [[nodiscard]] bool is_named(std::string const& id) const {
    auto const has_it = [&](std::string const& list) {
      return std::ranges::count(split(lower(list), ','), lower(id)) != 0;
    };
    return std::ranges::any_of(devices, has_it);
  }

  /// Of a merged file's devices, "cuda:0" means each host's, and "n1/cuda:0" one. A UUID may stand for "n1".
  [[nodiscard]] std::set<std::string> ids_in(Report const& run) const {
    std::set<std::string> ids;
    for (auto const* device : match_devices(list_of(run.devices), devices).selected) ids.insert(device->id);
    for (auto const& device : run.devices) {
      auto const own_id = device.id.substr(label_of(device.id).size());
      if (is_named(own_id) || is_named(device.uuid + '/' + own_id)) ids.insert(device.id);
    }
    return ids;
  }

  void keep_only_these(Report& run) const {
    auto const ids = ids_in(run);
    auto const is_other = [&](std::string const& device, std::string const& name) {
      return (!devices.empty() && !ids.contains(device)) || !is_selected(cases, lower(name));
    };
    std::erase_if(run.results, [&](Result const& result) { return is_other(result.device, result.name); });
    std::erase_if(run.burn_ins, [&](BurnIn const& burn_in) { return is_other(burn_in.device, "burn-in"); });
  }
};

/// A folder that has grown for years holds other files too, and those of jobs that were killed. Returns the files that
/// can't be read.
std::vector<std::string> read_runs(Arguments const& paths, Choice const& choice, Outputs const& outputs,
                                   HistoryBuilder& builder) {
  std::vector<std::string> unread;
  for (auto const& path : paths) {
    std::error_code unknown;
    bool const in_folder = std::filesystem::is_directory(path, unknown);
    auto const listing = in_folder ? list_folder(path) : FolderListing{.files = {path}};
    listing.note_passed_over(note);
    for (auto const& file : listing.passed_over) {
      if (is_named_like_results(file)) outputs.protect(file);
    }
    for (auto const& file : listing.files) {
      std::vector<Report> runs;
      try {
        runs = read_reports(file);
      } catch (NotResults const&) {
        if (!in_folder) throw;
        note(fmt::format("Passing over '{}', a verdict or report that Ferry wrote.", file));
        continue;
      } catch (UsageError const& error) {
        if (!in_folder) throw;
        note(fmt::format("Passing over a file: {}", error.what()));
        unread.push_back(file);
      }
      outputs.protect(file);
      for (auto& run : runs) {
        choice.keep_only_these(run);
        builder.add(run, input_name(file));
      }
    }
  }
  return unread;
}

}  // namespace

int history_command(Invocation const& invocation) {
  using Text = std::string const&;
  Outputs outputs({Format::table, Format::json, Format::csv, Format::markdown, Format::html});
  HistoryOptions options{.defaults = axis_defaults(suites::everything())};
  Choice choice;
  Flags const flags{
      {"device", "WHICH", "only these: an id, or part of a name", [&](Text which) { choice.devices.push_back(which); }},
      {"test-case", "NAMES", "only these: names or globs, repeatable or comma-separated",
       [&](Text list) { std::ranges::copy(split(lower(list), ','), std::back_inserter(choice.cases)); }},
      {"threshold", "PERCENT", "the least change in time that is reported (5%)",
       [&](Text text) { options.threshold = parse_fraction("threshold", text); }}};
  auto const paths = parse_arguments(
      invocation.arguments,
      {invocation.program,
       "Follows each figure through a folder of saved runs, in the order of their dates, and names the run\n"
       "and labels at which it changed. Several folders or files make one history.",
       flags + outputs.flags(), "DIR..."});
  if (!paths) return exit_code::ok;
  if (paths->empty()) throw UsageError("a folder of runs is needed; `ferry run --output DIR/NAME.json` saves one");

  HistoryBuilder builder(options);
  auto const unread = read_runs(*paths, choice, outputs, builder);
  auto history = builder.build();
  if (history.runs.empty()) throw UsageError(fmt::format("'{}' has no results that can be read", paths->front()));
  if (!unread.empty()) {
    history.notes.push_back(fmt::format("Left out: {} that can't be read, the last by name '{}'.",
                                        counted(unread.size(), "file"), unread.back()));
  }
  if (!outputs.deliver([&](Style const& style) { return render(history, style); })) return exit_code::failed;
  if (!history.timelines.empty()) return exit_code::ok;
  bool const chosen = !choice.devices.empty() || !choice.cases.empty();
  note(invocation.program + (chosen ? ": no figure matches --device and --test-case" : ": no run has a figure"));
  return exit_code::nothing;
}

}  // namespace ferry
