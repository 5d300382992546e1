#include "device/choice.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/names.hpp"
#include "base/strings.hpp"
#include "device/identity.hpp"

namespace ferry {
namespace {

DeviceKind kind_of(std::shared_ptr<Device> const& device) { return device->info().kind; }

template <typename Predicate>
Devices those(Devices devices, Predicate wanted) {
  std::erase_if(devices, [&](auto const& device) { return !wanted(device->info()); });
  return devices;
}

Devices matching(Devices const& devices, std::string const& selector) {
  auto const text = lower(selector);
  if (text == "all") return devices;
  if (text == "best" || text == "best-gpu" || text == "best-cpu") {
    auto const fit = those(devices, [&](DeviceInfo const& info) {
      return text == "best" || (info.kind == DeviceKind::cpu) == (text == "best-cpu");
    });
    return fit.empty() ? fit : Devices{best_of(fit)};
  }
  return those(devices, [&](DeviceInfo const& info) { return answers_to(info, text); });
}

[[noreturn]] void refuse(std::string message, Discovery const& found) {
  for (auto const& device : found.devices) message += fmt::format("\n  {}  {}", device->info().id, device->info().name);
  for (auto const& problem : found.problems) message += "\n  " + problem;
  throw NoDevice(message);
}

bool only_names_other_backends(DeviceRequest const& request, std::vector<Backend> const& backends,
                               std::string const& backend) {
  auto const is_elsewhere = [&](std::string const& selector) {
    return std::ranges::any_of(backends, [&](Backend const& other) {
      return other.name != backend && lower(selector).starts_with(other.name + ":");
    });
  };
  return !request.devices.empty() && std::ranges::all_of(request.selectors(), is_elsewhere);
}

Discovery discover(std::vector<Backend> const& backends, DeviceRequest const& request) {
  Discovery all;
  for (auto const& backend : backends) {
    if (only_names_other_backends(request, backends, backend.name)) continue;
    auto const found = backend.discover();
    all.devices.insert(all.devices.end(), found.devices.begin(), found.devices.end());
    for (auto const& problem : found.problems) all.problems.push_back(backend.name + ": " + problem);
    all.failed |= found.failed;
    bool const settled = request.backend == "auto" && request.devices.empty() && !request.every_gpu &&
                         std::ranges::count(all.devices, DeviceKind::gpu, kind_of) != 0;
    if (settled) break;
  }
  return all;
}

Devices named(Discovery const& found, std::vector<std::string> const& selectors) {
  Devices chosen;
  for (auto const& list : selectors) {
    // A name may hold a comma.
    for (auto const& selector : matching(found.devices, list).empty() ? split(list, ',') : std::vector{list}) {
      auto const matches = matching(found.devices, selector);
      if (matches.empty()) refuse(fmt::format("no device matches '{}'; choose from:", selector), found);
      std::ranges::copy_if(matches, std::back_inserter(chosen),
                           [&](auto const& device) { return std::ranges::count(chosen, device) == 0; });
    }
  }
  return chosen;
}

Devices distinct_gpus(Devices const& devices) {
  Devices gpus;
  for (auto const& device : devices) {
    auto const is_it = [&](auto const& other) { return same_hardware(device->info(), other->info()); };
    if (kind_of(device) != DeviceKind::cpu && std::ranges::none_of(gpus, is_it)) gpus.push_back(device);
  }
  return gpus;
}

}  // namespace

std::vector<std::string> DeviceRequest::selectors() const {
  std::vector<std::string> all;
  for (auto const& list : devices) std::ranges::move(split(list, ','), std::back_inserter(all));
  return all;
}

std::shared_ptr<Device> best_of(Devices const& devices) { return *std::ranges::min_element(devices, {}, kind_of); }

std::vector<Backend> select_backends(std::vector<Backend> backends, std::string const& name) {
  std::vector<std::string> choices{"auto"};
  for (auto const& backend : backends) choices.push_back(backend.name);
  choices.emplace_back("all");
  if (std::ranges::count(choices, name) == 0) refuse_choice("backend", name, choices);
  std::erase_if(backends, [&](Backend const& each) { return name != "auto" && name != "all" && each.name != name; });
  return backends;
}

DeviceChoice choose_devices(std::vector<Backend> const& backends, DeviceRequest const& request) {
  auto const allowed = select_backends(backends, request.backend);
  auto const found = discover(allowed, request);
  if (found.devices.empty()) {
    refuse(request.devices.empty()
               ? "no device was found:"
               : fmt::format("no device matches '{}'; `ferry devices` lists every backend's:", request.devices[0]),
           found);
  }

  DeviceChoice choice;
  if (found.failed) choice.notes = found.problems;
  if (!request.devices.empty()) {
    choice.measured = choice.company = named(found, request.devices);
    auto specific = request.devices;
    std::erase_if(specific, [](auto const& selector) { return lower(selector) == "all" || lower(selector) == "best"; });
    for (auto const& device : named(found, specific)) choice.named.push_back(device->info().id);
    return choice;
  }
  if (request.every_gpu) {
    choice.measured = choice.company = distinct_gpus(found.devices);
    if (!choice.measured.empty()) return choice;
  }
  for (auto const& backend : allowed) {
    auto const own = those(found.devices, [&](DeviceInfo const& info) { return info.backend == backend.name; });
    if (!own.empty()) {
      choice.measured.push_back(best_of(own));
    } else if (request.backend == "all") {
      choice.notes.push_back(backend.name + " has no device; `ferry devices` says why");
    }
  }
  if (request.backend != "all") choice.measured = {best_of(choice.measured)};
  if (kind_of(best_of(choice.measured)) == DeviceKind::cpu) {
    choice.notes.emplace_back("no GPU was found, so this measures a CPU device; `ferry devices` says why");
  }
  choice.company = those(found.devices, [&](DeviceInfo const& info) {
    return std::ranges::any_of(choice.measured, [&](auto const& measured) {
      return measured->info().backend == info.backend && measured->info().kind == info.kind;
    });
  });
  return choice;
}

}  // namespace ferry
