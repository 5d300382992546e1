#include "analysis/history/tracks.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analysis/history/steps.hpp"
#include "device/identity.hpp"

namespace ferry::trend {
namespace {

/// Containers and hosted CI give each job a host name of its own. Empty unless most runs are of such hosts.
std::set<std::string> passing_hosts_of(std::vector<History::Run> const& runs) {
  constexpr std::size_t most_runs_of_a_job = 2;
  std::map<std::string, std::size_t> counts;
  for (auto const& run : runs) ++counts[run.report.context.host];
  std::set<std::string> hosts;
  std::size_t their_runs = 0;
  for (auto const& [host, count] : counts) {
    if (count > most_runs_of_a_job) continue;
    hosts.insert(host);
    their_runs += count;
  }
  return hosts.size() > 2 && 2 * their_runs > runs.size() ? hosts : std::set<std::string>{};
}

using HostAndId = std::pair<std::string, std::string>;

/// Its date's day, or else its file.
std::string day_of(History::Run const& run) {
  auto const& date = run.report.context.date;
  return date.empty() ? run.file : date.substr(0, date.find_first_of("T "));
}

/// Each rank may call its own GPU cuda:0. These are the ids under which several GPUs were measured on most days.
/// Where a scheduler gives each night's job any GPU, they are one series, or a change to all would come in pieces.
std::set<HostAndId> shared_ids_of(std::vector<History::Run> const& runs) {
  struct Days {
    std::set<std::string> all{};
    std::map<std::string, std::set<std::string>> by_uuid{};
  };
  std::map<HostAndId, Days> days_of_ids;
  for (auto const& run : runs) {
    for (auto const& device : run.report.devices) {
      if (device.uuid.empty()) continue;
      auto& days = days_of_ids[{device.host.empty() ? run.report.context.host : device.host, device.id}];
      days.all.insert(day_of(run));
      days.by_uuid[device.uuid].insert(day_of(run));
    }
  }
  std::set<HostAndId> shared;
  for (auto const& [id, days] : days_of_ids) {
    auto const most_days = std::max(fewest_to_judge, 3 * days.all.size() / 4);
    auto const is_regular = [&](auto const& gpu) { return gpu.second.size() >= most_days; };
    if (std::ranges::count_if(days.by_uuid, is_regular) > 1) shared.insert(id);
  }
  return shared;
}

/// A new driver may renumber a device or rename it, just where its figures change.
bool carries_on(Track const& earlier, Track const& later) {
  if (earlier.last_run >= later.first_run) return false;
  auto renumbered = *earlier.device;
  renumbered.id = later.device->id;
  return same_device(renumbered, *later.device);
}

/// Gives the devices of a track that carries on another to that one.
void join_tracks(Tracks& tracks) {
  std::map<std::string, std::vector<std::size_t>> kept_by_host;
  std::vector<Track> kept;
  std::vector<std::size_t> places;
  for (auto const& track : tracks.all) {
    auto& of_host = kept_by_host[track.host];
    auto const earlier = std::ranges::find_if(of_host, [&](std::size_t each) { return carries_on(kept[each], track); });
    if (earlier == of_host.end()) {
      places.push_back(of_host.emplace_back(kept.size()));
      kept.push_back(track);
    } else {
      places.push_back(*earlier);
      kept[*earlier].uuid = track.uuid;
      kept[*earlier].device = track.device;
      kept[*earlier].last_run = track.last_run;
    }
  }
  tracks.all = std::move(kept);
  for (auto& of_run : tracks.by_run) {
    for (auto& track : of_run) track = places[track];
  }
}

}  // namespace

Tracks tracks_of(std::vector<History::Run> const& runs) {
  auto const passing = passing_hosts_of(runs);
  Tracks tracks{.passing_hosts = passing.size()};
  auto const shared_ids = shared_ids_of(runs);
  std::map<std::array<std::string, 4>, std::size_t> places;
  std::map<std::string, std::size_t> last_runs;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    auto const& report = runs[run].report;
    auto const own_host = passing.contains(report.context.host) ? "" : report.context.host;
    last_runs[own_host] = run;
    auto& of_run = tracks.by_run.emplace_back();
    for (auto const& device : report.devices) {
      auto const& host = device.host.empty() ? own_host : device.host;
      auto const uuid = shared_ids.contains({host, device.id}) ? device.uuid : "";
      auto const [place, is_new] = places.try_emplace({host, device.id, device.name, uuid}, tracks.all.size());
      if (is_new) tracks.all.push_back({.host = host, .uuid = uuid, .first_run = run});
      tracks.all[place->second].device = &device;
      tracks.all[place->second].last_run = run;
      last_runs[host] = run;
      of_run.push_back(place->second);
    }
  }
  join_tracks(tracks);
  for (auto& track : tracks.all) {
    auto const last = last_runs[track.host];
    bool const is_another_ranks = !track.uuid.empty() && day_of(runs[last]) == day_of(runs[track.last_run]);
    track.last_run_of_host = is_another_ranks ? track.last_run : last;
  }
  return tracks;
}

}  // namespace ferry::trend
