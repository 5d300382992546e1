#include <algorithm>
#include <filesystem>

#include <fmt/ranges.h>

#include <ferry/files.hpp>

#include "base/strings.hpp"
#include "results/readers/formats.hpp"
#include "results/readers/log/log.hpp"
#include "results/readers/text_file.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_foreign(std::string_view text) {
  auto const start = trim(text).substr(0, 40);
  refuse_at(1, fmt::format("'{}' starts nothing that Ferry reads: its own JSON results, or the output of nvbandwidth, "
                           "bandwidthTest, p2pBandwidthLatencyTest or rocm-bandwidth-test",
                           printable(start.substr(0, start.find('\n')))));
}

/// Says why nothing was read, in the first few notes.
[[noreturn]] void refuse_without_figures(std::vector<Report> const& runs, std::vector<std::string> causes) {
  for (auto const& run : runs) causes.insert(causes.end(), run.context.notes.begin(), run.context.notes.end());
  causes.resize(std::min<std::size_t>(causes.size(), 3));
  auto message = printable(fmt::to_string(fmt::join(causes, " ")));
  if (message.starts_with("Line ")) message[0] = 'l';
  throw UsageError(message.empty() ? "it has no figure" : message);
}

bool has_outcome(Report const& run) { return !run.results.empty() || run.context.trouble; }

JsonReports read_json(std::string& text) {
  auto const prefixed = take_prefixed_json(text);
  auto json = parse_json_reports(text);
  auto more = parse_json_reports(prefixed);
  std::ranges::move(more.reports, std::back_inserter(json.reports));
  std::ranges::move(more.traces, std::back_inserter(json.traces));
  json.has_own |= more.has_own;
  return json;
}

bool holds_known_output(std::string const& path) {
  try {
    auto const text = as_text(read_bytes(path));
    // A program that was compiled to a.out holds the words that it prints.
    if (text.starts_with("\177ELF")) return false;
    bool const has_json = text.find(R"("ferry-results")") != nowhere || text.find(R"("bandwidth_matrix")") != nowhere;
    return has_json || readers::has_tool_output(text);
  } catch (UsageError const&) {
    return false;
  }
}

std::vector<Report> runs_in(Input input) {
  if (auto* const runs = std::get_if<std::vector<Report>>(&input)) return std::move(*runs);
  throw NotResults("it is a trace, which `ferry report` reads alone, and `ferry compare` beside another trace");
}

/// Puts the file's name into the errors of `parse`.
template <typename Parse>
auto parse_file(std::string const& path, Parse const& parse) {
  auto const explain = [&](UsageError const& error) {
    return fmt::format("can't read {}: {}", path == "-" ? "standard input" : "'" + path + "'", error.what());
  };
  try {
    return parse(read_bytes(path));
  } catch (NotResults const& error) {
    throw NotResults(explain(error));
  } catch (UsageError const& error) {
    throw UsageError(explain(error));
  }
}

}  // namespace

bool is_job_output(std::string const& path) {
  fs::path const file(path);
  return lower(file.extension().string()) == ".out" && !file.filename().string().starts_with('.');
}

Input parse_input(std::string bytes) {
  auto text = as_text(std::move(bytes));
  if (trim(text).empty()) throw UsageError("it is empty");
  auto [runs, has_own, rest, traces] = read_json(text);
  if (traces.size() == 1 && runs.empty() && !readers::has_tool_output(rest)) return std::move(traces.front());
  if (!traces.empty()) throw UsageError("it holds a trace and other figures; give each trace a file of its own");
  auto log = readers::read_log(rest);
  auto const kind = runs.empty() && log.only_errors ? own_output_kind(text) : "";
  // Ferry quotes errors in its own output, and prints its own around a result file.
  if (log.only_errors && (has_own || !kind.empty())) log = readers::read_log(without_own_lines(rest));
  if (!kind.empty() && log.runs.empty()) {
    throw NotResults(fmt::format("it is {} that Ferry wrote, and only results in JSON can be read back", kind));
  }
  if (runs.empty() && log.runs.empty() && (log.only_errors || log.notes.empty())) refuse_foreign(text);

  std::ranges::move(log.runs, std::back_inserter(runs));
  if (!has_own && std::ranges::none_of(runs, has_outcome)) refuse_without_figures(runs, std::move(log.notes));
  std::ranges::move(log.notes, std::back_inserter(runs.front().context.notes));
  return std::move(runs);
}

Input read_input(std::string const& path) { return parse_file(path, parse_input); }

std::vector<Report> parse_reports(std::string bytes) { return runs_in(parse_input(std::move(bytes))); }

std::vector<Report> read_reports(std::string const& path) { return parse_file(path, parse_reports); }

bool has_verdict(std::string const& path) {
  auto const text = read_bytes(path);
  // Ferry indents its top level by two, and no string holds a line end.
  return text.find("\n  \"verdict\": ") != nowhere;
}

Report read_report(std::string const& path) {
  auto reports = read_reports(path);
  if (reports.size() > 1) throw UsageError(fmt::format("'{}' holds {} runs, and one is needed", path, reports.size()));
  return std::move(reports.front());
}

std::vector<std::string> files_at(std::string const& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  for (auto const& entry : fs::directory_iterator(path, error)) {
    auto const extension = lower(entry.path().extension().string());
    bool const wanted = extension == ".json" || extension == ".txt" || extension == ".csv" || extension == ".log";
    if (wanted && !entry.path().filename().string().starts_with('.')) files.push_back(entry.path());
    if (is_job_output(entry.path()) && entry.is_regular_file() && holds_known_output(entry.path())) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) {
    throw UsageError(fmt::format(
        "can't read the folder '{}': {}", path,
        error ? error.message() : "it has no .json, .txt, .csv or .log file, and no .out file of a known tool"));
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace ferry
