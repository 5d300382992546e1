#include "results/runs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include <ferry/files.hpp>

#include "results/readers/formats.hpp"

namespace ferry {
namespace {

void pass_over(RunReader const& reader, std::string const& file) {
  reader.note(fmt::format("Passing over '{}', a verdict or report that Ferry wrote.", file));
}

/// The doctor's verdict on one run holds a copy of that run, and may be replaced. A run of its own may not.
bool is_verdict_on(std::set<std::string> const& hosts, std::string const& file, Report const& run) {
  return !hosts.empty() && (hosts.contains(run.context.host) || !run.context.imported_from.empty()) &&
         has_verdict(file);
}

/// `files` are the ones that are read, in the order of their names.
void note_other_jobs(RunReader const& reader, std::string const& folder, std::vector<std::string> const& files) {
  std::set<std::string> others;
  std::error_code ignored;
  for (auto const& entry : std::filesystem::directory_iterator(folder, ignored)) {
    auto const file = entry.path().string();
    if (is_job_output(file) && !std::ranges::binary_search(files, file)) others.insert(file);
  }
  for (auto const& file : others)
    reader.note(fmt::format("Passing over '{}', in which no known tool's output was found.", file));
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

void read_folder(RunReader const& reader, std::string const& folder, std::vector<std::string> files,
                 TakeRun const& take) {
  note_other_jobs(reader, folder, files);
  // An output comes last, as it is judged by what the others hold.
  std::stable_partition(files.begin(), files.end(), [&](std::string const& file) { return !reader.is_output(file); });
  std::set<std::string> hosts;
  for (auto const& file : files) {
    std::vector<Report> runs;
    try {
      runs = read_in_folder(file, reader.gaps);
    } catch (NotResults const&) {
      pass_over(reader, file);
      continue;
    }
    if (reader.is_output(file) && is_verdict_on(hosts, file, runs.front())) {
      pass_over(reader, file);
      continue;
    }
    reader.check_input(file);
    for (auto& run : runs) {
      hosts.insert(run.context.host);
      take(file, std::move(run));
    }
  }
  if (hosts.empty() && reader.gaps == Gaps::refused) {
    throw UsageError(
        fmt::format("can't read the folder '{}': it has only Ferry's verdicts and reports, and no results", folder));
  }
}

}  // namespace

void RunReader::read(std::string const& path, TakeRun const& take) const {
  std::error_code unreadable;
  bool const is_empty_folder =
      std::filesystem::is_directory(path, unreadable) && std::filesystem::is_empty(path, unreadable);
  if (is_empty_folder && gaps == Gaps::judged) return;
  auto files = files_at(path);
  if (files.front() != path) return read_folder(*this, path, std::move(files), take);
  check_input(path);
  auto input = take_trace ? read_input(path) : Input(read_reports(path));
  if (auto* const trace = std::get_if<Trace>(&input)) return take_trace(std::move(*trace));
  for (auto& run : std::get<std::vector<Report>>(input)) take(path, std::move(run));
}

}  // namespace ferry
