#include <algorithm>

#include <fmt/format.h>

#include "suites/suites.hpp"
#include "text/quantity.hpp"

namespace ferry::suites {
namespace {

std::vector<Selection> survey(std::uint64_t largest) {
  auto const at_most = [&](std::uint64_t size) { return std::to_string(std::min(size, largest)); };
  auto const large = at_most(256 * MiB);
  return {
      {{"*:aligned"}, {{"size", fmt::format("4KiB..{0}:x4,{0}", large)}, {"memory", "pageable,pinned"}}},
      {{"*:aligned"}, {{"size", large}, {"method", "tuned"}}},
      {{"*:misaligned"}, {{"size", large}, {"memory", "pinned"}}},
      {{"*:rect"}, {{"rows", at_most(16 * KiB)}, {"row-bytes", "8"}, {"pitch", "64"}}},
      {{"*:batch"}, {{"count", "500"}, {"method", "driver,tuned"}}},
      {{"duplex:both"}, {{"size", at_most(128 * MiB)}}},
      {{"peer:copy", "all:*"}, {{"size", at_most(64 * MiB)}}},
      {{"device:copy"}, {{"size", large}, {"offset", "0,1"}}},
      {{"texture:copy"}, {{"elements", std::to_string(std::min(128 * MiB, largest) / 4)}}},
      {{"shared:load", "latency:*"}, {{"size", at_most(128 * MiB)}}},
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
