// Whether every host has answered, and in this job.

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "analysis/doctor/groups.hpp"
#include "analysis/doctor/thresholds.hpp"
#include "analysis/history/order.hpp"
#include "base/strings.hpp"
#include "results/query.hpp"

namespace ferry::check {
namespace {

using NamedMachines = std::map<std::string, Machine const*>;

/// The latest results of one folder. Several jobs may be judged together, each from its own.
struct Latest {
  Origin const* of_job = nullptr;
  std::optional<trend::Moment> job_started{};
};

class Ages {
 public:
  explicit Ages(NamedMachines const& machines) {
    each_origin(machines, [&](Origin const& origin, Latest& latest) {
      newest_ = std::max(newest_, date_of(origin));
      if (origin.job.empty()) return;
      auto const rank = [&](Origin const& each) { return std::pair(date_of(each), each.job); };
      if (latest.of_job == nullptr || rank(origin) > rank(*latest.of_job)) latest.of_job = &origin;
    });
    each_origin(machines, [&](Origin const& origin, Latest& latest) {
      auto const date = date_of(origin);
      if (!date || latest.of_job == nullptr || origin.job != latest.of_job->job) return;
      latest.job_started = std::min(latest.job_started.value_or(*date), *date);
    });
  }

  [[nodiscard]] bool is_of_earlier_job(Origin const& origin) {
    auto const& latest = folders_[folder_of(origin)];
    if (latest.of_job == nullptr) return false;
    if (!origin.job.empty()) return origin.job != latest.of_job->job;
    auto const date = date_of(origin);
    return date && date < latest.job_started;
  }

  /// Behind the newest of all. A job's name may be used again, and a folder may be an old one.
  [[nodiscard]] Seconds lag_of(Origin const& origin) {
    auto const date = date_of(origin);
    return date && newest_ ? Seconds(*newest_ - *date) : Seconds{};
  }

 private:
  static std::string folder_of(Origin const& origin) {
    return std::filesystem::path(origin.source).lexically_normal().parent_path();
  }

  template <typename Visit>
  void each_origin(NamedMachines const& machines, Visit visit) {
    for (auto const& entry : machines) {
      for (auto const& origin : entry.second->origins) visit(origin, folders_[folder_of(origin)]);
    }
  }

  std::optional<trend::Moment> date_of(Origin const& origin) {
    auto const [place, is_new] = dates_.try_emplace(origin.date);
    if (is_new) place->second = trend::parse_date(origin.date);
    return place->second;
  }

  std::map<std::string, Latest> folders_;
  std::optional<trend::Moment> newest_;
  std::map<std::string, std::optional<trend::Moment>> dates_;
};

/// Returns whether it has a result of the latest job.
bool check_age(std::string const& name, Machine const& machine, Ages& ages, bool strict, Findings& findings) {
  auto const add = [&](Finding finding) {
    finding.host = name;
    findings.push_back(std::move(finding));
  };
  std::optional<Seconds> least_lag;
  for (auto const& origin : machine.origins) {
    if (ages.is_of_earlier_job(origin)) {
      add(not_judged(FindingCode::stale_result,
                     fmt::format("'{}' is of an earlier job, from {}.", origin.source, origin.date),
                     "Remove it, or give each job a folder of its own: `ferry doctor` takes several."));
    } else {
      least_lag = std::min(least_lag.value_or(Seconds::max()), ages.lag_of(origin));
    }
  }
  if (!least_lag || *least_lag <= threshold::stale) return least_lag.has_value();
  auto finding = not_judged(FindingCode::stale_result,
                            fmt::format("Its result is {:.0f} hours older than the newest.", least_lag->count() / 3600),
                            "Measure that host again.");
  finding.not_judged = strict;
  add(finding);
  return false;
}

/// Finds a host by its name, in any letter case, and with or without its domain on one side.
class HostIndex {
 public:
  explicit HostIndex(NamedMachines const& machines) {
    for (auto const& entry : machines) {
      auto const name = lower(entry.second->host);
      by_name_.emplace(name, entry.second);
      by_first_part_.emplace(first_part(name), entry.second);
    }
  }

  [[nodiscard]] std::vector<Machine const*> find(std::string const& listed) const {
    auto const name = lower(listed);
    auto range = by_name_.equal_range(name);
    if (range.first == range.second) {
      range = name == first_part(name) ? by_first_part_.equal_range(name) : by_name_.equal_range(first_part(name));
    }
    std::vector<Machine const*> found;
    for (auto entry = range.first; entry != range.second; ++entry) found.push_back(entry->second);
    return found;
  }

 private:
  static std::string first_part(std::string const& name) { return name.substr(0, name.find('.')); }

  std::multimap<std::string, Machine const*> by_name_;
  std::multimap<std::string, Machine const*> by_first_part_;
};

Finding missing(std::string host, std::string message) {
  return {.code = FindingCode::host_missing,
          .severity = Severity::fail,
          .message = std::move(message),
          .advice = "See whether the node is up and was in the job, and whether it could write its file.",
          .host = std::move(host),
          .cost = 1};
}

void check_names(NamedMachines const& machines, std::set<Machine const*> const& present,
                 std::vector<std::string> const& listed, RollCall& roll) {
  HostIndex const index(machines);
  for (auto const& name : std::set(listed.begin(), listed.end())) {
    auto found = index.find(name);
    // One machine answers for one name: node1 can't be both node1.a and node1.b.
    std::erase_if(found, [&](Machine const* machine) { return roll.addresses.contains(machine); });
    for (auto const* machine : found) roll.addresses[machine] = name;
    if (!found.empty()) continue;
    roll.absent.push_back(name);
    roll.findings.push_back(missing(name, "It never answered."));
  }
  for (auto const& [name, machine] : machines) {
    if (!roll.addresses.contains(machine)) {
      roll.notes.push_back(fmt::format("{} answered, and is not among the expected hosts.", name));
    } else if (!present.contains(machine)) {
      roll.findings.push_back(missing(name, "It has no result of the latest job."));
    }
  }
}

/// One machine may have answered under two names, which its GPUs give away. Without any, it is like no other.
std::pair<std::set<std::string_view>, Machine const*> identity_of(Machine const& machine) {
  std::set<std::string_view> uuids;
  for (auto const& device : machine.devices) {
    if (device.counts && !device.uuid.empty()) uuids.insert(device.uuid);
  }
  return {uuids, uuids.empty() ? &machine : nullptr};
}

/// Which of the expected hosts really answered can't be told, so none of them counts.
void check_one_name(std::vector<Machine const*> answers, RollCall& roll) {
  std::erase_if(answers, [&](Machine const* machine) { return !roll.addresses.contains(machine); });
  if (answers.size() < 2) return;
  for (auto const* machine : answers) {
    auto& finding = roll.findings.emplace_back(
        missing(machine->host, fmt::format("The results of {} hosts list the very same GPUs.", answers.size())));
    finding.advice = "See that each node runs the doctor itself, and under its own name (FERRY_HOST).";
  }
}

std::string newest_date(NamedMachines const& machines) {
  std::string newest;
  for (auto const& entry : machines) {
    for (auto const& origin : entry.second->origins) newest = std::max(newest, origin.date);
  }
  return newest;
}

}  // namespace

RollCall call_roll(NamedMachines const& machines, Expectations const& expected) {
  RollCall roll;
  Ages ages(machines);
  std::set<Machine const*> present;
  for (auto const& [name, machine] : machines) {
    if (check_age(name, *machine, ages, expected.signs_off(), roll.findings)) present.insert(machine);
  }
  // A job that never started leaves a folder in which nothing looks older than the rest.
  if (auto const newest = newest_date(machines); expected.signs_off() && !newest.empty()) {
    roll.notes.push_back(fmt::format("The newest result is from {}.", newest));
  }
  if (!expected.host_names.empty()) check_names(machines, present, expected.host_names, roll);
  auto const distinct = group_by(std::vector(present.begin(), present.end()), identity_of);
  for (auto const& answers : distinct) check_one_name(answers, roll);
  if (auto const answered = distinct.size(); answered < expected.hosts.value_or(0)) {
    auto& finding = roll.findings.emplace_back(
        missing("", fmt::format("Only {} of the {} expected hosts answered.", answered, expected.hosts.value_or(0))));
    finding.advice = "Give --expect-hosts a host file, and it names the others.";
  }
  return roll;
}

}  // namespace ferry::check
