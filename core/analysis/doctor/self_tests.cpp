// Whether all memory and every unit gave the right data.

#include <algorithm>

#include <fmt/ranges.h>

#include "analysis/doctor/checks.hpp"
#include "analysis/figures/figures.hpp"
#include "base/quantity.hpp"
#include "results/self_test.hpp"

namespace ferry::check {
namespace {

constexpr char const* run_again = "Remove that cause, and run it again.";

bool covers_enough(MemoryTest const& memory) {
  auto const due =
      memory.bounded_by.empty() ? threshold::tested_memory * static_cast<double>(memory.free_bytes.value_or(0)) : 0;
  return memory.bytes != 0 && static_cast<double>(memory.bytes) >= due;
}

/// No other figure comes from all of the memory.
void check_memory_rate(MemoryTest const& memory, Model const& model, Assessment& assessment) {
  auto const peak = model.memory_gb_per_s.value_or(0);
  if (!memory.bounded_by.empty() || memory.gb_per_s == 0 || memory.gb_per_s >= threshold::sweep * peak) return;
  assessment.report(
      HealthCheck::memory,
      {FindingCode::slow_memory, Severity::warn,
       fmt::format("The test of all its memory ran at {} GB/s, which is {} of the peak of {}.",
                   format_figure(memory.gb_per_s), format_percent(memory.gb_per_s / peak), format_figure(peak)),
       std::string(figure_rule("memory read").peers.value().advice)});
}

void check_memory(std::optional<MemoryTest> const& memory, Assessment& assessment) {
  if (!memory || !memory->doubt.empty() || !covers_enough(*memory)) {
    auto const why = memory && !memory->doubt.empty() ? ": " + memory->doubt : "";
    return assessment.lack(HealthCheck::all_memory,
                           not_judged(FindingCode::not_measured,
                                      fmt::format("The test of its memory gave no verdict{}.", why), run_again));
  }
  assessment.hold(HealthCheck::all_memory);
  if (memory->bounded_by.empty()) return;
  assessment.advise(
      {FindingCode::partly_tested, Severity::info,
       fmt::format("The test of its memory took only {}, since {}.", format_rough_size(memory->bytes),
                   memory->bounded_by),
       memory->free_bytes ? "Run it on an idle GPU to test all." : "Nothing: the rest can't be taken safely."});
}

std::optional<std::string> doubt_about(TypeTest const& test, std::optional<std::uint64_t> units) {
  if (!test.doubt.empty()) return test.doubt;
  if (!test.units || test.units == units) return std::nullopt;
  return fmt::format("it ran on {} of {} compute units", *test.units, units.value_or(0));
}

void check_units(std::vector<TypeTest> const& tests, Assessment& assessment) {
  auto const lack = [&](std::string const& message) {
    assessment.lack(HealthCheck::every_unit, not_judged(FindingCode::not_measured, message, run_again));
  };
  if (std::ranges::none_of(tests, [](TypeTest const& test) { return test.type == "fp32"; })) {
    return lack("The test of its compute units gave no verdict.");
  }
  std::vector<std::string> skipped;
  for (auto const& test : tests) {
    if (auto const doubt = doubt_about(test, units_seen(tests))) {
      return lack(fmt::format("The test of its compute units gave no verdict in {}: {}.", test.type, *doubt));
    }
    if (!test.skipped.empty()) skipped.push_back(test.type);
  }
  assessment.hold(HealthCheck::every_unit);
  if (skipped.empty()) return;
  assessment.advise({FindingCode::partly_tested, Severity::info,
                     fmt::format("Its compute units were not tested in {}.", fmt::join(skipped, ", ")),
                     "Nothing, if it lacks those. Ferry has no kernel for them on this device and runtime."});
}

}  // namespace

std::optional<HealthCheck> self_test_behind(Result const& result) {
  if (is_kind(result, CaseKind::memory_test)) return HealthCheck::all_memory;
  return is_kind(result, CaseKind::unit_test) ? std::optional(HealthCheck::every_unit) : std::nullopt;
}

void self_test(SelfTest const& test, Model const& model, Assessment& assessment) {
  if (test.memory) check_memory_rate(*test.memory, model, assessment);
  check_memory(test.memory, assessment);
  check_units(test.units, assessment);
}

}  // namespace ferry::check
