#include "unit_work.hpp"

#include <fmt/format.h>

#include "base/arithmetic.hpp"

namespace ferry::suites {

std::uint64_t UnitWork::marks_bytes() const { return round_up(teams() * sizeof(Marks), 256); }

std::span<Marks const> UnitWork::marks_in(Output output) const {
  return {reinterpret_cast<Marks const*>(output.data()), teams()};
}

void UnitWork::add_paces(Output output, std::uint64_t rounds, UnitPaces& paces) const {
  paces.add(marks_in(output), operations(rounds) / teams());
}

std::string UnitWork::place_of(Output output, std::uint64_t team) const {
  auto const& marks = marks_in(output)[team];
  return marks.are_known() ? fmt::format("on compute unit {}", marks.start.unit) : fmt::format("in team {}", team);
}

}  // namespace ferry::suites
