#include "node_record.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/output_file.hpp"
#include "measure/context.hpp"
#include "report/json.hpp"
#include "results/trouble.hpp"

namespace ferry::fleet {

NodeRecord::NodeRecord(std::filesystem::path const& folder, int rank_on_host, std::string job,
                       std::map<std::string, std::string> labels)
    : job_(std::move(job)), labels_(std::move(labels)) {
  auto name = host_name() + (rank_on_host == 0 ? "" : fmt::format(".rank{}", rank_on_host)) + ".json";
  std::ranges::replace(name, '/', '_');
  if (!folder.empty()) file_ = folder / name;
  keep_unfinished({.context = new_context({})});
}

void NodeRecord::keep(Report report) {
  report.context.labels = labels_;
  report.context.job = job_;
  json_ = render_json(report);
  if (!file_.empty()) OutputFile(file_).write(json_);
}

void NodeRecord::keep_unfinished(Report report) {
  report.complete = false;
  if (!report.context.trouble) {
    report.context.trouble = make_trouble(
        FindingCode::no_response, "It started, and has not finished: it hung, was cut off, or its job ended first.");
  }
  try {
    keep(std::move(report));
  } catch (Error const&) {
    // The last try says why.
  }
}

void NodeRecord::keep_final(Report report) {
  try {
    keep(std::move(report));
    saved_ = true;
  } catch (Error const& error) {
    note(fmt::format("ferry-fleet: {}", error.what()));
  }
}

}  // namespace ferry::fleet
