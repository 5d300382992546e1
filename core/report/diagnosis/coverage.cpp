#include "report/diagnosis/coverage.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace ferry {
namespace {

struct CoveredPart {
  char const* name;
  HealthCheck check;
  HealthCheck also = check;
  bool is_missed = true;  ///< where no device has it. Not every machine has peers
};

constexpr auto covered_parts = std::to_array<CoveredPart>({
    {"copies", HealthCheck::upload, HealthCheck::download},
    {"memory speed", HealthCheck::memory},
    {"arithmetic", HealthCheck::arithmetic},
    {"memory data", HealthCheck::all_memory},
    {"every unit", HealthCheck::every_unit},
    {"peer links", HealthCheck::peer_links, HealthCheck::peer_links, false},
    {"a burn-in", HealthCheck::endurance},
});

bool has_judged(JudgedDevice const& device, HealthCheck check) {
  auto const found = std::ranges::find(device.checks, check, &JudgedDevice::Checked::check);
  return found != device.checks.end() && found->outcome != CheckOutcome::not_judged;
}

}  // namespace

Coverage coverage_of(Diagnosis const& diagnosis) {
  Coverage coverage;
  auto const& devices = diagnosis.devices;
  bool const may_have_peers = devices.size() > diagnosis.hosts;
  for (auto const& part : covered_parts) {
    auto const lacking = static_cast<std::size_t>(std::ranges::count_if(devices, [&](JudgedDevice const& device) {
      return !has_judged(device, part.check) || !has_judged(device, part.also);
    }));
    if (lacking == devices.size()) {
      if (part.is_missed || may_have_peers) coverage.not_judged.emplace_back(part.name);
    } else if (lacking == 0) {
      coverage.judged.emplace_back(part.name);
    } else {
      coverage.not_judged.push_back(fmt::format("{} on {} of them", part.name, lacking));
    }
  }
  return coverage;
}

}  // namespace ferry
