#include "analysis/trace/prices.hpp"

#include "base/quantity.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t smallest_measured = KiB;
constexpr std::uint64_t largest_measured = 64 * MiB;
constexpr std::uint64_t size_step = 4;

/// On a line between the two nearest measured sizes, and beyond the largest at its rate.
std::optional<Nanoseconds> price_of_one(std::uint64_t size, PriceQuery query, MeasureCopy const& measure) {
  query.size = smallest_measured;
  while (query.size * size_step <= std::min(size, largest_measured)) query.size *= size_step;
  auto const below = measure(query);
  if (!below || size <= query.size) return below;

  auto const times_as_large = static_cast<double>(size) / static_cast<double>(query.size);
  if (query.size == largest_measured) return *below * times_as_large;

  query.size *= size_step;
  auto const above = measure(query);
  if (!above) return std::nullopt;
  return *below + (*above - *below) * (times_as_large - 1) / (size_step - 1);
}

}  // namespace

std::optional<Nanoseconds> price_of(Tally const& copies, PriceQuery query, MeasureCopy const& measure) {
  if (copies.calls == 0) return Nanoseconds{};
  auto const each = price_of_one(copies.mean_size(), std::move(query), measure);
  if (!each) return std::nullopt;
  return *each * static_cast<double>(copies.calls);
}

}  // namespace ferry
