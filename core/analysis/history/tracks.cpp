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

/// Under a scheduler, each job or rank calls its own GPU cuda:0. These are the ids that several GPUs have had in turns,
/// each in enough runs to be judged alone. A GPU that replaced another is not among them.
std::set<HostAndId> shared_ids_of(std::vector<History::Run> const& runs) {
  std::map<HostAndId, std::map<std::string, std::vector<std::size_t>>> runs_of_gpus;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    auto const& report = runs[run].report;
    for (auto const& device : report.devices) {
      auto const& host = device.host.empty() ? report.context.host : device.host;
      if (!device.uuid.empty()) runs_of_gpus[{host, device.id}][device.uuid].push_back(run);
    }
  }
  std::set<HostAndId> shared;
  for (auto const& [id, runs_by_uuid] : runs_of_gpus) {
    std::map<std::size_t, std::size_t> last_by_first;
    for (auto const& [uuid, own] : runs_by_uuid) {
      if (own.size() >= fewest_to_judge) last_by_first[own.front()] = own.back();
    }
    auto const overlap = [](auto const& earlier, auto const& later) { return earlier.second > later.first; };
    if (std::ranges::adjacent_find(last_by_first, overlap) != last_by_first.end()) shared.insert(id);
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
  // A GPU is not missing from a run that was given another.
  for (auto& track : tracks.all) track.last_run_of_host = track.uuid.empty() ? last_runs[track.host] : track.last_run;
  return tracks;
}

}  // namespace ferry::trend
