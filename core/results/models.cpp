#include "results/models.hpp"

#include <algorithm>
#include <array>
#include <fnmatch.h>

#include "base/strings.hpp"
#include "results/hardware_table.hpp"

namespace ferry {
namespace {

/// In lower case, with a space on both sides of each word.
std::string words_of(std::string const& name) {
  std::string words = " ";
  for (char const letter : lower(name) + ' ') {
    bool const separates = std::string_view(" -_/(),:").find(letter) != std::string_view::npos;
    if (!separates || words.back() != ' ') words += separates ? ' ' : letter;
  }
  return words;
}

bool matches(std::string const& words, char const* pattern) { return fnmatch(pattern, words.c_str(), 0) == 0; }

/// A MIG slice, or a virtual GPU such as "GRID A100-1-5C", has only a part of the memory and none of the fabric.
bool is_part_of_a_gpu(std::string const& words) {
  constexpr std::array patterns{"* mig *", "* [0-9][cq] ", "* [0-9][0-9][cq] "};
  return std::ranges::any_of(patterns, [&](char const* pattern) { return matches(words, pattern); });
}

NamedModel by_name(std::string const& name) {
  auto const words = words_of(name);
  auto const is_it = [&](NamedModel const& each) { return matches(words, each.pattern); };
  NamedModel named{"", {}};
  if (auto const found = std::ranges::find_if(tried_models(), is_it); found != tried_models().end()) {
    named = *found;
  } else if (auto const other = std::ranges::find_if(untried_models(), is_it); other != untried_models().end()) {
    named = *other;
    named.model.is_untried = true;
  }
  if (is_part_of_a_gpu(words)) {
    named.model.memory_gb_per_s.reset();
    named.model.fabric = Fabric::unknown;
    named.chip = {};
  }
  return named;
}

/// A fleet asks for the same few names again and again.
NamedModel const& remembered(std::string const& name) {
  thread_local std::optional<std::pair<std::string, NamedModel>> last;
  if (!last || last->first != name) last.emplace(name, by_name(name));
  return last->second;
}

}  // namespace

std::optional<double> Model::gop_per_s(double ByType::*type) const {
  auto const peak = per_cycle.*type * unit_cycles_per_ns;
  return peak > 0 ? std::optional(peak) : std::nullopt;
}

Model model_of(DeviceInfo const& device) {
  if (device.kind == DeviceKind::cpu) return {Attachment::shared_memory};
  auto const& [pattern, named, chip] = remembered(device.name);
  auto model = device.kind == DeviceKind::gpu ? named : Model{Attachment::shared_memory};
  auto const units = device.compute_units.value_or(chip.units);
  // AMD's partitions have their card's name.
  bool const is_whole = 2 * units > chip.units || chip.units == 0 || !model.is_untried;
  if (!is_whole) model.memory_gb_per_s.reset();
  if (is_whole) {
    model.per_cycle = chip.architecture;
    model.units = chip.units;
    model.boost_mhz = chip.boost_mhz;
    model.unit_cycles_per_ns = static_cast<double>(units) * chip.boost_mhz / 1000;
  }
  if (device.memory_gb_per_s && device.kind == DeviceKind::gpu) model.memory_gb_per_s = device.memory_gb_per_s;
  return model;
}

double least_fp32_per_cycle(DeviceInfo const& device) {
  constexpr std::array doubled{"sm_86", "sm_87", "sm_89", "sm_90", "sm_100", "sm_103", "sm_120", "sm_121"};
  if (std::ranges::count(doubled, device.architecture) != 0) return 256;
  if (device.vendor.starts_with("NVIDIA") || device.vendor == "AMD") return 128;
  // What Intel's OpenCL calls a compute unit has 8 or 16 lanes.
  return device.platform.starts_with("Intel") ? 16 : 0;
}

bool is_partition(DeviceInfo const& device) { return matches(words_of(device.name), "* mig *"); }

}  // namespace ferry
