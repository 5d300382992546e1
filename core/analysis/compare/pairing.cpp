#include "analysis/compare/pairing.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/ranges.h>

#include "analysis/doctor/host_names.hpp"
#include "device/selectors.hpp"

namespace ferry {
namespace {

DeviceList chosen_devices(Side const& side, char letter) {
  std::map<std::string, DeviceInfo const*> measured;
  for (auto const& run : side.runs) {
    std::set<std::string_view> ids;
    for (auto const& result : run.results) ids.insert(result.device);
    for (auto const& device : run.devices) {
      if (ids.contains(device.id)) measured.try_emplace(device.id, &device);
    }
  }
  DeviceList devices;
  std::vector<std::string> choices;
  for (auto const& [id, device] : measured) {
    devices.push_back(device);
    choices.push_back(fmt::format("{} ({})", id, device->name));
  }
  if (side.device.empty()) return devices;
  auto const match = match_devices(devices, {side.device});
  if (!match.unmatched.empty()) refuse_choice(fmt::format("--{}-device", letter), match.unmatched[0], choices);
  return match.selected;
}

/// A result's case, peer and those axes that are not at their default; and then its clock and size.
using Kind = std::tuple<std::string, std::string, Axes>;
using Identity = std::tuple<Kind, Clock, std::uint64_t>;

class Identities {
 public:
  explicit Identities(AxisDefaults defaults) : defaults_(std::move(defaults)) {}

  Identity operator()(Result const& result) {
    auto const& defaults = defaults_[result.name];
    auto axes = unusual_axes(result.axes, defaults);
    std::erase_if(axes, [](auto const& axis) { return axis.first == "size" && axis.second.index() == 0; });
    auto const* const usual = std::get_if<std::uint64_t>(find_axis(defaults, "size"));
    // A peer counts by its number, so that backends can be compared.
    return {{result.name, result.peer.substr(result.peer.find(':') + 1), axes},
            result.clock,
            axis_or<std::uint64_t>(result, "size", usual == nullptr || result.imported ? 0 : *usual)};
  }

 private:
  AxisDefaults defaults_;
};

bool has_figures(Results const& results) {
  return std::ranges::any_of(results, [](Result const* result) { return result->status != Status::skipped; });
}

struct Entry {
  Identity identity;
  Match match;
};

/// The import that is nearest to a row of the other side's.
struct NearestImport {
  double distance = HUGE_VAL;
  Entry* entry = nullptr;
};

void move_side(Results Match::*side, Entry& from, Entry& to) {
  to.match.*side = std::move(from.match.*side);
  from.match.*side = {};
}

/// Each unmatched import on side `from` takes the other side's nearest row of its kind. Where a run has many sizes,
/// only the import that is nearest takes it.
void match_imports(std::vector<Entry>& entries, Results Match::*from, Results Match::*to,
                   std::vector<std::string>& notes) {
  std::map<Kind, std::vector<Entry*>> imports;
  std::map<Kind, std::multimap<std::uint64_t, Entry*>> offers;
  for (auto& entry : entries) {
    auto const& [kind, clock, size] = entry.identity;
    auto const& own = entry.match.*from;
    if (!own.empty() && own[0]->imported && (entry.match.*to).empty()) imports[kind].push_back(&entry);
    if (own.empty() && has_figures(entry.match.*to)) offers[kind].emplace(size, &entry);
  }
  for (auto const& [kind, list] : imports) {
    auto const& sizes = offers[kind];
    std::map<Entry*, NearestImport> nearest;
    for (auto* const entry : sizes.empty() ? std::vector<Entry*>{} : list) {
      auto const size = std::get<2>(entry->identity);
      auto const distance = [&](auto offer) {
        return std::abs(std::log1p(static_cast<double>(offer->first)) -
                        std::log1p(size == 0 ? 1e19 : static_cast<double>(size)));
      };
      auto best = size == 0 ? sizes.end() : sizes.lower_bound(size);
      if (best == sizes.end() || (best != sizes.begin() && distance(std::prev(best)) < distance(best))) --best;
      // Beyond a factor of two the size alone would explain a change, unless both are large.
      bool const alike = size == 0 || distance(best) <= std::log(2) ||
                         (is_large(*(entry->match.*from)[0]) && is_large(*(best->second->match.*to)[0]));
      if (!alike) continue;
      auto& known = nearest[best->second];
      if (distance(best) < known.distance) known = {distance(best), entry};
    }
    for (auto const& [offer, taker] : nearest) {
      move_side(from, *taker.entry, *offer);
      notes.emplace_back(
          "An imported row is matched with the nearest thing measured: on either clock, and at the nearest "
          "size, or the largest where it states none.");
    }
  }
}

/// A device without timestamps falls back to the host's clock. Side `lacking` then gives its host times too.
void meet_on_host_clock(Match& on_device, Match& on_host, Results Match::*lacking, Results Match::*fallen_back,
                        HostTimes& host_times, std::vector<std::string>& notes) {
  auto const theirs = results_with(on_host.*fallen_back, Status::ok);
  auto const own = results_with(on_device.*lacking, Status::ok);
  if (own.empty() || theirs.empty() || own[0]->imported || theirs[0]->imported || has_figures(on_host.*lacking)) return;

  auto const converted = host_times.convert(own);
  if (converted.size() != own.size()) {
    notes.emplace_back(
        "A row is on the host's clock on one side and on the device's on the other, whose file has no host times. "
        "Record that side again.");
    return;
  }
  auto& met = on_host.*lacking;
  met.insert(met.begin(), converted.begin(), converted.end());
  if (!(on_device.*fallen_back).empty()) return;

  // No row is left on the device's clock, so its failures and skips move too.
  for (auto const* result : std::exchange(on_device.*lacking, {})) {
    if (result->status != Status::ok) met.push_back(result);
  }
}

std::set<std::string> hosts_of(Side const& side) {
  std::set<std::string> hosts;
  for (auto const& run : side.runs) {
    if (!run.context.host.empty()) hosts.insert(run.context.host);
  }
  return hosts;
}

/// Those of `hosts` that are `known`, each with its spelling there.
std::map<std::string, std::string> shared_hosts(std::set<std::string> const& known,
                                                std::set<std::string> const& hosts) {
  std::vector<std::string> const names(known.begin(), known.end());
  check::HostIndex const index(names);
  std::map<std::string, std::string> shared;
  for (auto const& host : hosts) {
    if (known.contains(host)) {
      shared[host] = host;
    } else if (auto const places = index.find(host); places.size() == 1) {
      shared[host] = names[places[0]];
    }
  }
  return shared;
}

}  // namespace

std::vector<RunGroup> group_runs(Side const& a, Side const& b, bool is_gate) {
  auto const of_a = hosts_of(a);
  auto const of_b = hosts_of(b);
  auto const shared = shared_hosts(of_a, of_b);
  // CI's throw-away hosts have new names each time, though one may come round again.
  auto const fewer = std::min(of_a.size(), of_b.size());
  bool const a_has_others = shared_hosts(of_b, of_a).size() < of_a.size();
  bool const are_fleets = fewer >= 2 || (of_b.size() == 1 && a_has_others && !is_gate);
  bool const by_host = are_fleets && 2 * shared.size() >= fewer;
  auto const as_in_a = [&](std::string const& host) { return shared.contains(host) ? shared.at(host) : host; };

  std::map<std::string, RunGroup> named;
  for (auto const& run : a.runs) named[by_host ? run.context.host : ""].a.push_back(&run);
  for (auto const& run : b.runs) named[by_host ? as_in_a(run.context.host) : ""].b.push_back(&run);
  std::vector<RunGroup> groups;
  groups.reserve(named.size());
  for (auto& [host, group] : named) {
    group.host = host;
    groups.push_back(std::move(group));
  }
  return groups;
}

std::vector<DevicePair> pair_devices(Side const& a, Side const& b) {
  auto const of_a = chosen_devices(a, 'a');
  auto const of_b = chosen_devices(b, 'b');
  if (of_a.size() == 1 && of_b.size() == 1) return {{of_a[0], of_b[0]}};

  std::map<std::string, DevicePair> by_id;
  for (auto const* device : of_a) by_id[device->id].a = device;
  for (auto const* device : of_b) by_id[device->id].b = device;
  // One chosen device against several has no one meaning, and by id it might meet itself.
  bool const unclear = !a.device.empty() && !b.device.empty() && (of_a.size() == 1 || of_b.size() == 1);
  if (unclear || (!of_a.empty() && !of_b.empty() && by_id.size() == of_a.size() + of_b.size())) {
    auto const ids = [](auto const& devices) {
      std::string text;
      for (auto const* device : devices) text += (text.empty() ? "" : ", ") + device->id;
      return text;
    };
    throw UsageError(fmt::format("A has {} and B has {}; choose with --a-device and --b-device", ids(of_a), ids(of_b)));
  }
  std::vector<DevicePair> pairs;
  pairs.reserve(by_id.size());
  for (auto const& [id, pair] : by_id) {
    // The choice of a device on one side leaves the other side's others out.
    if ((pair.a != nullptr || a.device.empty()) && (pair.b != nullptr || b.device.empty())) pairs.push_back(pair);
  }
  return pairs;
}

std::vector<Match> match_results(Results const& a, Results const& b, AxisDefaults const& defaults,
                                 HostTimes& host_times, std::vector<std::string>& notes) {
  Identities identity_of(defaults);
  std::vector<Entry> entries;
  std::map<Identity, std::size_t> places;
  auto const gather = [&](Results const& results, Results Match::*list) {
    for (auto const* result : results) {
      auto const [place, is_new] = places.try_emplace(identity_of(*result), entries.size());
      if (is_new) entries.push_back({place->first, {}});
      (entries[place->second].match.*list).push_back(result);
    }
  };
  gather(a, &Match::a);
  gather(b, &Match::b);
  for (auto& [identity, match] : entries) {
    auto const& [kind, clock, size] = identity;
    auto const twin = clock == Clock::device ? places.find({kind, Clock::host, size}) : places.end();
    if (twin == places.end()) continue;
    meet_on_host_clock(match, entries[twin->second].match, &Match::a, &Match::b, host_times, notes);
    meet_on_host_clock(match, entries[twin->second].match, &Match::b, &Match::a, host_times, notes);
  }
  match_imports(entries, &Match::a, &Match::b, notes);
  match_imports(entries, &Match::b, &Match::a, notes);

  std::vector<Match> matches;
  matches.reserve(entries.size());
  for (auto& entry : entries) matches.push_back(std::move(entry.match));
  return matches;
}

}  // namespace ferry
