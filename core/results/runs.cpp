#include "results/runs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include <ferry/files.hpp>

#include "results/readers/folder.hpp"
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

/// A job that died is one unfinished run, and no reason to leave the others unjudged.
std::vector<Report> read_in_folder(std::string const& file, Gaps gaps) {
  try {
    return read_reports(file);
  } catch (NotResults const&) {
    throw;
  } catch (UsageError const& error) {
    if ((is_named_like_results(file) || is_packed_result(file)) && gaps == Gaps::refused) throw;
    Report run{.complete = false, .context = {.imported_from = "a job's output"}};
    run.context.notes.push_back(fmt::format("Ferry {}", error.what()));
    return {run};
  }
}

void read_folder(RunReader const& reader, std::string const& folder, TakeRun const& take) {
  auto listing = list_folder(folder);
  listing.note_passed_over(reader.note);
  for (auto const& file : listing.passed_over) {
    if (is_named_like_results(file)) reader.check_input(file);
  }
  auto& files = listing.files;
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
  if (hosts.empty() && reader.gaps == Gaps::refused) refuse_folder_without_results(folder);
}

}  // namespace

void RunReader::read(std::string const& path, TakeRun const& take) const {
  std::error_code unreadable;
  if (std::filesystem::is_directory(path, unreadable)) return read_folder(*this, path, take);
  check_input(path);
  auto input = take_trace ? read_input(path) : Input(read_reports(path));
  if (auto* const trace = std::get_if<Trace>(&input)) return take_trace(std::move(*trace));
  for (auto& run : std::get<std::vector<Report>>(input)) take(path, std::move(run));
}

}  // namespace ferry
