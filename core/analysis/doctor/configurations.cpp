// Whether the machines of a fleet are set up alike.

#include <algorithm>

#include <fmt/ranges.h>

#include "analysis/doctor/groups.hpp"
#include "base/quantity.hpp"
#include "results/link.hpp"

namespace ferry::check {
namespace {

/// What is compared: a model, the backend that tells of it, and a trait.
using TraitKey = std::tuple<std::string_view, std::string_view, std::string_view>;

/// A node may by design have GPUs that differ, so it is known by the set of their values.
std::map<TraitKey, std::set<std::string>> traits_of(Machine const& machine, bool models_too) {
  std::map<TraitKey, std::set<std::string>> traits;
  for (auto const& device : machine.devices) {
    if (!device.counts || !device.listed || !device.configuration) continue;
    auto const& setup = *device.configuration;
    auto const add = [&](std::string_view trait, std::string const& value) {
      if (!value.empty()) traits[{device.name, setup.backend, trait}].insert(value);
    };
    add("driver", setup.driver);
    add("VBIOS", setup.vbios);
    if (setup.memory_bytes) add("memory size", format_rough_size(*setup.memory_bytes));
    if (device.link) add("link", describe(*device.link));
    // Where the VBIOS could be read, so could they.
    if (setup.active_nvlinks || !setup.vbios.empty())
      add("number of active NVLinks", std::to_string(setup.active_nvlinks.value_or(0)));
    add("burn-in", device.burn_in ? format_duration(device.burn_in->planned) : "left out");
    if (models_too) traits[{"", "", "GPU model"}].insert(device.name);
  }
  return traits;
}

using HostsByValue = std::map<std::string, std::vector<std::string_view>>;

/// Where no value is the most common, every host is named.
void name_minorities(TraitKey const& key, HostsByValue const& groups, Findings& findings) {
  auto const& [model, backend, trait] = key;
  if (groups.size() < 2) return;
  std::size_t hosts = 0;
  std::vector<HostsByValue::value_type const*> by_size;
  for (auto const& group : groups) {
    hosts += group.second.size();
    by_size.push_back(&group);
  }
  std::ranges::stable_sort(by_size, std::greater(), [](auto const* group) { return group->second.size(); });
  for (auto const& [value, own] : groups) {
    auto const* const largest_other = by_size[by_size[0]->first == value ? 1 : 0];
    if (own.size() > largest_other->second.size()) continue;
    for (auto const host : own) {
      findings.push_back({.code = FindingCode::unlike_peers,
                          .severity = Severity::warn,
                          .message = fmt::format("The {} is {}, and on {} of the {} hosts{} it is {}.", trait, value,
                                                 largest_other->second.size(), hosts,
                                                 backend.empty() ? "" : " with that model", largest_other->first),
                          .advice = "Set the nodes up alike, or judge each kind by itself.",
                          .host = std::string(host)});
    }
  }
}

}  // namespace

Findings unlike_peers(std::map<std::string, Machine const*> const& machines, Expectations const& expected) {
  std::map<TraitKey, HostsByValue> all;
  for (auto const& [name, machine] : machines) {
    for (auto const& [key, values] : traits_of(*machine, expected.signs_off())) {
      all[key][fmt::to_string(fmt::join(values, " and "))].push_back(name);
    }
  }
  Findings findings;
  for (auto const& [key, groups] : all) name_minorities(key, groups, findings);
  return findings;
}

}  // namespace ferry::check
