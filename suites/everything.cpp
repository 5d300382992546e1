#include <algorithm>

#include <fmt/format.h>

#include <ferry/suites.hpp>

#include "base/quantity.hpp"

namespace ferry::suites {
namespace {

std::vector<Selection> survey(DeviceInfo const& device, std::uint64_t largest) {
  // A CPU takes long over large sizes, and has no link whose fixed costs they would have to outweigh.
  bool const cpu = device.kind == DeviceKind::cpu;
  auto const at_most = [&](std::uint64_t size) { return std::to_string(std::min(size / (cpu ? 4 : 1), largest)); };
  auto const large = at_most(256 * MiB);
  return {
      {{"*:aligned"}, {{"size", fmt::format("4KiB..{0}:x4,{0}", largest)}, {"memory", "pageable,pinned"}}},
      {{"*:aligned"}, {{"size", large}, {"method", cpu ? "driver" : "tuned"}}},
      {{"*:misaligned"}, {{"size", large}, {"memory", "pinned"}}},
      {{"*:rect"},
       {{"rows", "16Ki"}, {"row-bytes", "8"}, {"pitch", "64"}, {"method", cpu ? "driver" : "driver,tuned"}}},
      {{"*:batch"}, {{"count", "500"}, {"method", "driver,tuned"}}},
      {{"duplex:both"}, {{"size", at_most(128 * MiB)}}},
      {{"peer:copy", "all:*"}, {{"size", at_most(64 * MiB)}}},
      {{"device:copy"}, {{"size", large}, {"offset", "0,1"}}},
      {{"texture:copy"}, {{"elements", std::to_string(std::min((cpu ? 16 : 128) * MiB, largest) / 4)}}},
      {{"shared:load", "latency:*"}, {{"size", at_most(256 * MiB)}}},
  };
}

}  // namespace

Group everything() {
  Group group{.name = "ferry run",
              .summary = "Measures the selected cases. With no --test-case it surveys one device.",
              .survey = survey};
  for (auto const& cases : {host_copies(), scattered_copies(), concurrent_copies(), device_copies(), latencies()}) {
    group.cases.insert(group.cases.end(), cases.begin(), cases.end());
  }
  return group;
}

}  // namespace ferry::suites
