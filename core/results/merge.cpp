#include "results/merge.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "results/dates.hpp"
#include "results/describe.hpp"

namespace ferry {
namespace {

/// A file's name without its ending. Files of one name in several folders get their folder's name too.
std::map<std::string, std::string> labels_of_files(std::vector<std::pair<std::string, Report>> const& runs) {
  std::map<std::string, std::set<std::string>> folders_by_stem;
  for (auto const& run : runs) {
    std::filesystem::path const file(run.first);
    folders_by_stem[file.stem()].insert(file.parent_path());
  }
  std::map<std::string, std::string> labels;
  for (auto const& run : runs) {
    std::filesystem::path const file(run.first);
    bool const shared = folders_by_stem[file.stem()].size() > 1;
    labels[run.first] = shared ? file.parent_path().filename() / file.stem() : file.stem();
  }
  return labels;
}

std::map<std::string, std::string> common_labels(std::vector<std::pair<std::string, Report>> const& runs) {
  if (runs.empty()) return {};
  auto common = runs[0].second.context.labels;
  for (auto const& run : runs) {
    std::erase_if(common, [&](auto const& label) { return std::ranges::count(run.second.context.labels, label) == 0; });
  }
  return common;
}

/// So that merging makes no result look newer than it is.
std::string oldest_date(std::vector<std::pair<std::string, Report>> const& runs) {
  std::map<Moment, std::string> dates;
  for (auto const& [file, run] : runs) {
    if (auto const date = parse_date(run.context.date)) dates.try_emplace(*date, run.context.date);
  }
  return dates.empty() ? "" : dates.begin()->second;
}

std::string common_job(std::vector<std::pair<std::string, Report>> const& runs) {
  std::set<std::string> jobs;
  for (auto const& [file, run] : runs) jobs.insert(run.context.job);
  return jobs.size() == 1 ? *jobs.begin() : "";
}

void change_ids(Report& report, std::function<void(std::string&)> const& change) {
  for (auto& device : report.devices) change(device.id);
  std::ranges::for_each(report.context.named_devices, change);
  auto const change_result = [&](Result& result) {
    change(result.device);
    change(result.peer);
    for (auto& part : result.parts) change(part.device);
  };
  std::ranges::for_each(report.results, change_result);
  for (auto& investigation : report.investigations) {
    change(investigation.device);
    std::ranges::for_each(investigation.experiments, change_result);
  }
  for (auto& test : report.self_tests) change(test.device);
  for (auto& freeze : report.freezes) change(freeze.device);
  for (auto& burn_in : report.burn_ins) change(burn_in.device);
  for (auto& run : report.merged) {
    change(run.label);
    std::ranges::for_each(run.devices, change);
    std::ranges::for_each(run.context.named_devices, change);
  }
}

/// Gives `host` to the devices that name none, and keeps what the merged report has no other place for.
void outline(Report& run, std::string const& file, std::string const& label, std::string const& host) {
  MergedRun kept{.file = file, .label = label, .complete = run.complete, .context = run.context};
  if (!parse_date(run.context.date)) {
    if (auto const written = time_of_file(file)) kept.file_time = written->time_since_epoch();
  }
  for (auto& device : run.devices) {
    kept.devices.push_back(device.id);
    if (!device.host.empty()) continue;
    device.host = host;
    kept.given_host = host;
  }
  auto const is_between_cases = [](Freeze const& freeze) { return freeze.device.empty(); };
  std::ranges::copy_if(run.freezes, std::back_inserter(kept.freezes), is_between_cases);
  std::erase_if(run.freezes, is_between_cases);
  run.merged.push_back(std::move(kept));
}

void restore_names(MergedRun const& kept, Report& run) {
  auto const prefix = kept.label + '/';
  change_ids(run, [&](std::string& id) {
    if (id.starts_with(prefix)) id.erase(0, prefix.size());
  });
  for (auto& device : run.devices) {
    if (device.host == kept.given_host) device.host.clear();
  }
}

}  // namespace

void label_devices(Report& report, std::string const& label) {
  change_ids(report, [&](std::string& id) {
    if (!id.empty()) id.insert(0, label + '/');
  });
}

Report merge(std::vector<std::pair<std::string, Report>> runs) {
  if (runs.size() == 1) return std::move(runs[0].second);
  std::set<std::string> hosts{""};
  for (auto const& run : runs) hosts.insert(run.second.context.host);

  Report all{
      .complete = true,
      .context = {.date = oldest_date(runs), .survey = true, .labels = common_labels(runs), .job = common_job(runs)}};
  auto const file_labels = labels_of_files(runs);
  std::map<std::string, std::size_t> uses;
  // Containers and virtual machines often share a name.
  std::map<std::string, std::uint64_t> cpus_of_hosts;
  for (auto& [file, run] : runs) {
    auto const& context = run.context;
    auto label = hosts.size() > runs.size() ? context.host : file_labels.at(file);
    for (auto const base = label; ++uses[label] > 1;) label = fmt::format("{}#{}", base, uses[base]);
    label_devices(run, label);
    auto host = context.host.empty() ? label : context.host;
    if (context.cpus && cpus_of_hosts.try_emplace(host, *context.cpus).first->second != *context.cpus) {
      all.context.notes.push_back(
          fmt::format("{} is taken for another machine than the first {}: it had {} CPUs, not {}.", label, host,
                      *context.cpus, cpus_of_hosts[host]));
      host += fmt::format(" with {} CPUs", *context.cpus);
    }
    if (run.merged.empty()) outline(run, file, label, host);
    all.complete &= run.complete;
    all.context.survey &= context.survey;
    auto& notes = all.context.notes;
    if (context.labels != all.context.labels)
      notes.push_back(fmt::format("Labels of {}: {}", label, describe_labels(context)));
    if (!context.imported_from.empty())
      notes.push_back(fmt::format("{} is imported from {}.", label, context.imported_from));
    for (auto const& note : context.notes) notes.push_back(fmt::format("{}: {}", label, note));
    if (context.trouble) notes.push_back(fmt::format("{}: {}", label, context.trouble->message));
    std::ranges::move(run.merged, std::back_inserter(all.merged));
    std::ranges::move(run.devices, std::back_inserter(all.devices));
    std::ranges::move(run.results, std::back_inserter(all.results));
    std::ranges::move(run.investigations, std::back_inserter(all.investigations));
    std::ranges::move(run.self_tests, std::back_inserter(all.self_tests));
    std::ranges::move(run.freezes, std::back_inserter(all.freezes));
    std::ranges::move(run.burn_ins, std::back_inserter(all.burn_ins));
  }
  return all;
}

std::vector<SavedRun> unmerge(Report const& report) {
  std::vector<SavedRun> runs;
  std::map<std::string_view, std::size_t> run_of_device;
  for (auto const& kept : report.merged) {
    for (auto const& id : kept.devices) run_of_device[id] = runs.size();
    runs.push_back({{.complete = kept.complete, .context = kept.context, .freezes = kept.freezes}, kept.file});
    if (kept.file_time) runs.back().file_time = Moment(*kept.file_time);
  }
  Report rest{.complete = report.complete, .context = report.context};
  auto const owner_of = [&](std::string const& id) -> Report& {
    auto const found = run_of_device.find(id);
    return found == run_of_device.end() ? rest : runs[found->second].report;
  };
  auto const share_out = [&](auto list) {
    for (auto const& item : report.*list) (owner_of(item.device).*list).push_back(item);
  };
  for (auto const& device : report.devices) owner_of(device.id).devices.push_back(device);
  share_out(&Report::results);
  share_out(&Report::investigations);
  share_out(&Report::self_tests);
  share_out(&Report::freezes);
  share_out(&Report::burn_ins);

  for (std::size_t i = 0; i < runs.size(); ++i) restore_names(report.merged[i], runs[i].report);
  if (!rest.devices.empty() || !rest.results.empty() || rest.context.trouble) runs.push_back({std::move(rest)});
  return runs;
}

}  // namespace ferry
