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

[[noreturn]] void refuse(std::string message, Discovery const& found) {
  for (auto const& device : found.devices) {
    auto const& info = device->info();
    message += fmt::format("\n  {}  {}", info.id, info.name);
    if (!info.platform.empty()) message += fmt::format(" ({})", info.platform);
  }
  for (auto const& problem : found.problems) message += "\n  " + problem;
  throw NoDevice(message);
}

/// Starting a driver can take a second, which ids such as "cuda:0" can spare the other backends.
bool only_names_other_backends(DeviceRequest const& request, std::vector<Backend> const& backends,
                               std::string const& backend) {
  auto const is_elsewhere = [&](std::string const& selector) {
    return std::ranges::any_of(backends, [&](Backend const& other) {
      return other.name != backend && lower(selector).starts_with(other.name + ":");
    });
  };
  auto const is_all_elsewhere = [&](std::string const& list) {
    return std::ranges::all_of(split(list, ','), is_elsewhere);
  };
  return !request.devices.empty() && std::ranges::all_of(request.devices, is_all_elsewhere);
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

/// The one of `others` that is the same GPU on another platform of its backend, or null.
DeviceInfo const* twin_among(Devices const& others, DeviceInfo const& device) {
  for (auto const* other : facts_of(others)) {
    if (other->backend == device.backend && same_hardware(*other, device)) return other;
  }
  return nullptr;
}

bool is_named_by_id(DeviceInfo const& device, std::vector<std::string> const& selectors) {
  return std::ranges::any_of(selectors, [&](std::string const& list) {
    return std::ranges::count(split(lower(list), ','), lower(device.id)) != 0;
  });
}

DeviceChoice choose_selected(Discovery const& found, std::vector<std::string> const& selectors) {
  auto const facts = facts_of(found.devices);
  auto const match = match_devices(facts, selectors);
  if (!match.unmatched.empty()) refuse(fmt::format("no device matches '{}'; choose from:", match.unmatched[0]), found);

  DeviceChoice choice;
  for (auto const* info : match.selected) {
    auto const* const twin = twin_among(choice.measured, *info);
    if (twin != nullptr && !is_named_by_id(*info, selectors)) {
      choice.notes.push_back(
          fmt::format("{} is the same GPU as {}, and is left out; give its id to measure it", info->id, twin->id));
      continue;
    }
    auto const place = std::ranges::find(facts, info) - facts.begin();
    choice.measured.push_back(*(found.devices.begin() + place));
  }
  choice.partners = choice.measured;
  auto const measured = facts_of(choice.measured);
  for (auto const* info : match.named) {
    if (std::ranges::count(measured, info) != 0) choice.named.push_back(info->id);
  }
  return choice;
}

Devices distinct_gpus(Devices const& devices) {
  Devices gpus;
  for (auto const& device : devices) {
    auto const is_it = [&](auto const& other) { return same_hardware(device->info(), other->info()); };
    if (kind_of(device) != DeviceKind::cpu && std::ranges::none_of(gpus, is_it)) gpus.push_back(device);
  }
  return gpus;
}

/// The best device, or with `--backend all` the best of each backend.
DeviceChoice choose_best(Discovery const& found, std::vector<Backend> const& backends, bool of_each_backend) {
  DeviceChoice choice;
  for (auto const& backend : backends) {
    auto const own = those(found.devices, [&](DeviceInfo const& info) { return info.backend == backend.name; });
    if (!own.empty()) {
      choice.measured.push_back(best_of(own));
    } else if (of_each_backend) {
      choice.notes.push_back(backend.name + " has no device; `ferry devices` says why");
    }
  }
  if (!of_each_backend) choice.measured = {best_of(choice.measured)};
  if (kind_of(best_of(choice.measured)) == DeviceKind::cpu) {
    choice.notes.emplace_back("no GPU was found, so the default device is a CPU; `ferry devices` says why");
  }
  auto const alike = those(found.devices, [&](DeviceInfo const& info) {
    return std::ranges::any_of(choice.measured, [&](auto const& measured) {
      return measured->info().backend == info.backend && measured->info().kind == info.kind;
    });
  });
  for (auto const& device : alike) {
    if (twin_among(choice.partners, device->info()) == nullptr) choice.partners.push_back(device);
  }
  return choice;
}

}  // namespace

DeviceList facts_of(Devices const& devices) {
  DeviceList facts;
  facts.reserve(devices.size());
  for (auto const& device : devices) facts.push_back(&device->info());
  return facts;
}

DeviceChoice choice_of(Devices const& devices) {
  if (devices.empty() || std::ranges::count(devices, nullptr) != 0) throw UsageError("there is no device to run on");
  DeviceChoice choice{.measured = devices, .partners = devices};
  for (auto const& device : devices) {
    auto const& id = device->info().id;
    if (std::ranges::count(choice.named, id) != 0) throw UsageError("the device '" + id + "' is given twice");
    choice.named.push_back(id);
  }
  return choice;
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
  if (!request.devices.empty()) {
    choice = choose_selected(found, request.devices);
  } else if (auto const gpus = distinct_gpus(found.devices); request.every_gpu && !gpus.empty()) {
    choice = {.measured = gpus, .partners = gpus};
  } else {
    choice = choose_best(found, allowed, request.backend == "all");
  }
  if (found.failed) choice.notes.insert(choice.notes.begin(), found.problems.begin(), found.problems.end());
  return choice;
}

}  // namespace ferry
