#include "report/diagnosis/self_tests.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/quantity.hpp"
#include "results/self_test.hpp"

namespace ferry {
namespace {

std::string describe_memory(MemoryTest const& memory) {
  auto size = format_rough_size(memory.bytes) + " of memory";
  if (memory.free_bytes.value_or(0) == 0) return size;
  auto const share = static_cast<double>(memory.bytes) / static_cast<double>(*memory.free_bytes);
  return fmt::format("{} ({:.1f}% of what was free)", size, 100 * share);
}

std::string describe_units(std::vector<TypeTest> const& tests) {
  std::vector<std::string_view> types;
  bool has_matrix = false;
  for (auto const& test : tests) {
    if (!was_right(test)) continue;
    bool const is_matrix = test.type.starts_with(matrix_prefix);
    types.push_back(std::string_view(test.type).substr(has_matrix && is_matrix ? matrix_prefix.size() : 0));
    has_matrix |= is_matrix;
  }
  if (types.empty()) return "";
  auto const units = units_seen(tests);
  return fmt::format("{}compute units in {}", units ? fmt::format("{} ", *units) : "its ", fmt::join(types, ", "));
}

std::string describe_pace(std::vector<TypeTest> const& tests) {
  auto const fp32 = std::ranges::find(tests, "fp32", &TypeTest::type);
  if (fp32 == tests.end() || !fp32->pace || !fp32->pace->counted) return "";
  auto const& counted = *fp32->pace->counted;
  return fmt::format(" In fp32 a unit does {:.0f} operations a cycle, at {:.0f} MHz.", counted.per_cycle,
                     counted.clock_mhz);
}

}  // namespace

Document list_self_tests(Report const& run) {
  Document document;
  for (auto const& test : run.self_tests) {
    std::vector<std::string> parts;
    if (test.memory && test.memory->bytes != 0) parts.push_back(describe_memory(*test.memory));
    if (auto units = describe_units(test.units); !units.empty()) parts.push_back(std::move(units));
    if (parts.empty()) continue;
    if (document.empty()) document.emplace_back(doc::Heading{"Tested, and right"});
    document.emplace_back(
        doc::Paragraph{fmt::format("{}: {}.{}", test.device, fmt::join(parts, "; "), describe_pace(test.units))});
  }
  return document;
}

}  // namespace ferry
