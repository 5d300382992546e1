#include "cli/inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include <ferry/files.hpp>

#include "cli/console.hpp"
#include "results/readers/formats.hpp"

namespace ferry {
namespace {

using TakeRun = std::function<void(std::string const& file, Report run)>;

void pass_over(std::string const& file) {
  note(fmt::format("Passing over '{}', a verdict or report that Ferry wrote.", file));
}

/// The doctor's verdict on one run holds a copy of that run, and may be replaced. A run of its own may not.
bool is_verdict_on(std::set<std::string> const& hosts, std::string const& file, Report const& run) {
  return !hosts.empty() && (hosts.contains(run.context.host) || !run.context.imported_from.empty()) &&
         has_verdict(file);
}

/// `files` are the ones that are read, in the order of their names.
void note_other_jobs(std::string const& folder, std::vector<std::string> const& files) {
  std::set<std::string> others;
  std::error_code ignored;
  for (auto const& entry : std::filesystem::directory_iterator(folder, ignored)) {
    auto const file = entry.path().string();
    if (is_job_output(file) && !std::ranges::binary_search(files, file)) others.insert(file);
  }
  for (auto const& file : others)
    note(fmt::format("Passing over '{}', in which no known tool's output was found.", file));
}

/// A job that died is one unfinished run, and no reason to leave the others unjudged.
std::vector<Report> read_in_folder(std::string const& file, Gaps gaps) {
  try {
    return read_reports(file);
  } catch (NotResults const&) {
    throw;
  } catch (UsageError const& error) {
    if (!is_job_output(file) && gaps == Gaps::refused) throw;
    Report run{.complete = false, .context = {.imported_from = "a job's output"}};
    run.context.notes.push_back(fmt::format("Ferry {}", error.what()));
    return {run};
  }
}

void read_folder(std::string const& folder, std::vector<std::string> files, Outputs const& outputs, TakeRun const& take,
                 Gaps gaps) {
  note_other_jobs(folder, files);
  // An output comes last, as it is judged by what the others hold.
  std::stable_partition(files.begin(), files.end(), [&](std::string const& file) { return !outputs.writes_to(file); });
  std::set<std::string> hosts;
  for (auto const& file : files) {
    std::vector<Report> runs;
    try {
      runs = read_in_folder(file, gaps);
    } catch (NotResults const&) {
      pass_over(file);
      continue;
    }
    if (outputs.writes_to(file) && is_verdict_on(hosts, file, runs.front())) {
      pass_over(file);
      continue;
    }
    outputs.protect(file);
    for (auto& run : runs) {
      hosts.insert(run.context.host);
      take(file, std::move(run));
    }
  }
  if (hosts.empty() && gaps == Gaps::refused) {
    throw UsageError(
        fmt::format("can't read the folder '{}': it has only Ferry's verdicts and reports, and no results", folder));
  }
}

}  // namespace

void read_inputs(Arguments const& paths, Outputs const& outputs, TakeRun const& take, Gaps gaps) {
  for (auto const& path : paths) {
    std::error_code unreadable;
    bool const is_empty_folder =
        std::filesystem::is_directory(path, unreadable) && std::filesystem::is_empty(path, unreadable);
    if (is_empty_folder && gaps == Gaps::judged) continue;
    auto files = files_at(path);
    if (files.front() != path) {
      read_folder(path, std::move(files), outputs, take, gaps);
      continue;
    }
    outputs.protect(path);
    for (auto& run : read_reports(path)) take(path, std::move(run));
  }
}

std::vector<Report> read_inputs(Arguments const& paths, Outputs const& outputs) {
  std::vector<Report> runs;
  read_inputs(paths, outputs, [&](std::string const& /*file*/, Report run) { runs.push_back(std::move(run)); });
  return runs;
}

}  // namespace ferry
