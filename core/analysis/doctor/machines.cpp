#include "analysis/doctor/machines.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "results/merge.hpp"
#include "results/models.hpp"

namespace ferry::check {
namespace {

/// With the label of a rank or of a merged run, whose addresses say nothing of another's.
std::string address_of(DeviceInfo const& device) { return label_of(device.id) + device.pci; }

bool differ(std::string const& first, std::string const& second) {
  return !first.empty() && !second.empty() && first != second;
}

/// Slices of one GPU have its address, and UUIDs of their own. Two OpenCL platforms may each list the same GPU.
bool shares_only_an_address(KnownDevice const& known, DeviceInfo const& device, std::size_t run) {
  if (known.backend != device.backend) return false;
  bool const listed_twice = known.last_run == run && known.id != device.id;
  bool const by_two_platforms = listed_twice && differ(known.driver, device.driver);
  if (by_two_platforms) return false;
  return differ(known.uuid, device.uuid) || (listed_twice && device.backend != "opencl");
}

std::string pci_function(std::string const& address) { return address.substr(address.rfind('.') + 1); }

/// AMD's slices have their card's UUID, and differ in their PCI function. A card that moves keeps its function.
bool is_another_slice(KnownDevice const& known, DeviceInfo const& device, std::size_t run) {
  if (differ(pci_function(known.pci), pci_function(device.pci))) return true;

  auto const& other = known.last_listing;
  bool const listed_beside =
      known.last_run == run && other.id != device.id && label_of(other.id) == label_of(device.id);
  if (!listed_beside || other.backend != device.backend || other.driver != device.driver) return false;
  // Only an OpenCL driver that is installed twice lists one device twice. Other tools' output names no driver.
  bool const installed_twice = device.backend == "opencl" && !device.driver.empty() && other.pci == device.pci;
  return !installed_twice;
}

}  // namespace

KnownDevice* Machine::find_by_uuid(DeviceInfo const& device, std::size_t run) {
  auto const found = by_uuid_.find(device.uuid);
  if (found == by_uuid_.end()) return nullptr;
  auto candidates = found->second;
  std::erase_if(candidates, [&](KnownDevice const* known) { return is_another_slice(*known, device, run); });
  if (candidates.empty()) return nullptr;
  auto const likeness = [&](KnownDevice const* known) {
    return std::pair(known->pci == device.pci, known->id == device.id);
  };
  return std::ranges::max(candidates, {}, likeness);
}

KnownDevice* Machine::find(DeviceInfo const& device, std::size_t run) {
  auto const with = [&](std::string const& key) {
    auto const found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second;
  };
  if (auto* const known = find_by_uuid(device, run)) return known;
  if (auto* const known = device.pci.empty() ? nullptr : with("at " + address_of(device))) {
    if (!shares_only_an_address(*known, device, run)) return known;
  }
  // Each rank may call its own device cuda:0.
  auto* const known = with(device.id);
  if (known == nullptr) return nullptr;
  bool const another =
      differ(known->uuid, device.uuid) || differ(known->pci, device.pci) || differ(known->name, device.name);
  return another ? nullptr : known;
}

KnownDevice& Machine::recognise(DeviceInfo const& device, std::size_t run) {
  auto* known = find(device, run);
  if (known == nullptr) {
    auto const in_its_slot = by_key_.find("at " + address_of(device));
    bool const replaces = in_its_slot != by_key_.end() && in_its_slot->second->last_run != run && !is_partition(device);
    known = &devices.emplace_back(
        KnownDevice{.id = device.id, .backend = device.backend, .driver = device.driver, .replaces = replaces});
  }
  known->last_run = run;
  known->last_listing = {.id = device.id, .backend = device.backend, .driver = device.driver, .pci = device.pci};
  if (known->name.empty()) known->name = device.name;
  if (known->uuid.empty()) known->uuid = device.uuid;
  if (known->pci.empty()) known->pci = device.pci;

  if (!device.uuid.empty() && std::ranges::count(by_uuid_[device.uuid], known) == 0) {
    by_uuid_[device.uuid].push_back(known);
  }
  if (!device.pci.empty()) by_key_.try_emplace("at " + address_of(device), known);
  by_key_[device.id] = known;
  return *known;
}

std::size_t Machine::gpu_count() const {
  auto const fills_a_slot = [](KnownDevice const& device) { return device.counts && !device.replaces; };
  return static_cast<std::size_t>(std::ranges::count_if(devices, fills_a_slot));
}

std::size_t Machines::first_with_room(std::vector<Slot*> const& slots) {
  std::size_t place = 0;
  for (auto const* slot : slots) place = std::max(place, slot->first_free);
  while (std::ranges::any_of(slots, [&](Slot const* slot) { return slot->taken.contains(place); })) ++place;
  return place;
}

Machine& Machines::find(std::string const& host, DeviceList const& devices, bool whole, std::string const& source) {
  auto& namesakes = by_host_[host];
  auto identified = devices;
  std::erase_if(identified, [](DeviceInfo const* device) { return device->uuid.empty() || is_partition(*device); });
  std::vector<Slot*> slots;
  for (auto const* device : identified) {
    if (!device->pci.empty()) slots.push_back(&namesakes.slots[device->backend + ' ' + address_of(*device)]);
  }
  // Two whole machines differ wherever their GPUs sit.
  if (whole && !identified.empty()) slots.push_back(&namesakes.slots["all"]);

  auto const known =
      std::ranges::find_if(identified, [&](auto const* device) { return namesakes.by_uuid.contains(device->uuid); });
  auto const place = known != identified.end() ? namesakes.by_uuid.at((*known)->uuid) : first_with_room(slots);
  for (auto const* device : identified) namesakes.by_uuid.try_emplace(device->uuid, place);
  for (auto* slot : slots) {
    if (place >= slot->first_free) slot->taken.insert(place);
    while (slot->taken.erase(slot->first_free) != 0) ++slot->first_free;
  }
  if (place == namesakes.machines.size()) {
    namesakes.machines.push_back(std::make_unique<Machine>(host, source));
    ++size_;
  }
  return *namesakes.machines.at(place);
}

std::map<std::string, Machine const*> Machines::named() const {
  std::map<std::string, Machine const*> all;
  for (auto const& [host, namesakes] : by_host_) {
    std::size_t number = 0;
    for (auto const& machine : namesakes.machines) {
      ++number;
      bool const by_source = namesakes.machines.size() > 1 && !machine->source.empty() && machine->source != host;
      auto name = by_source ? fmt::format("{} ({})", host, machine->source) : host;
      while (!all.try_emplace(name, machine.get()).second) name += fmt::format("#{}", number);
    }
  }
  return all;
}

}  // namespace ferry::check
