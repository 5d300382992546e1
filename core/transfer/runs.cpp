#include "transfer/runs.hpp"

#include <algorithm>
#include <cmath>

#include <ferry/error.hpp>

namespace ferry {
namespace {

using Dimension = Strides::Dimension;

/// With room to spare, so that no sum or product below can overflow.
void check_sizes(Strides const& strides) {
  auto bytes = static_cast<double>(strides.element_bytes);
  double reach = 0;
  for (auto const& [length, source, target] : strides.dimensions) {
    bytes *= static_cast<double>(length);
    if (length == 1) continue;
    auto const strides_of_both = std::abs(static_cast<double>(source)) + std::abs(static_cast<double>(target));
    reach += static_cast<double>(length) * strides_of_both;
  }
  if (bytes + reach >= 0x1p62) throw UsageError("an array's lengths and strides are beyond any memory");
}

/// Those that have several elements, from the leader's smallest stride, and with none of its strides negative.
std::vector<Dimension> in_order_of_memory(std::vector<Dimension> dimensions, Leader leader) {
  auto const leading = leader == Leader::source ? &Dimension::source : &Dimension::target;
  std::erase_if(dimensions, [](Dimension const& each) { return each.length == 1; });
  for (auto& each : dimensions) {
    if (each.*leading < 0) each = {each.length, -each.source, -each.target};
  }
  std::ranges::sort(dimensions, {}, leading);
  return dimensions;
}

bool continues(Dimension const& outer, Dimension const& inner) {
  auto const length = static_cast<std::int64_t>(inner.length);
  return outer.source == length * inner.source && outer.target == length * inner.target;
}

/// The first of `joined` is the bytes of a run.
Runs runs_at(std::int64_t Dimension::*end, std::span<Dimension const> joined) {
  Runs runs{.run_bytes = joined.front().length};
  for (auto const& each : joined.subspan(1)) {
    runs.steps.push_back({each.length, each.*end});
    if (each.*end < 0) runs.first += (each.length - 1) * static_cast<std::uint64_t>(-(each.*end));
  }
  return runs;
}

}  // namespace

Runs Runs::of_rows(std::uint64_t rows, std::uint64_t row_bytes, std::uint64_t pitch) {
  return {.run_bytes = row_bytes, .steps = {{rows, static_cast<std::int64_t>(pitch)}}};
}

std::uint64_t Runs::count() const {
  std::uint64_t product = 1;
  for (auto const& step : steps) product *= step.count;
  return product;
}

std::uint64_t Runs::extent() const {
  auto sum = run_bytes;
  for (auto const& step : steps) sum += (step.count - 1) * static_cast<std::uint64_t>(std::abs(step.stride));
  return sum;
}

bool Runs::are_packed() const {
  auto filled = run_bytes;
  for (auto const& step : steps) {
    if (std::cmp_not_equal(step.stride, filled)) return false;
    filled *= step.count;
  }
  return true;
}

std::optional<Rect> MatchedRuns::as_rect() const {
  if (source.steps.size() != 1) return std::nullopt;
  auto const source_pitch = source.steps.front().stride;
  auto const target_pitch = target.steps.front().stride;
  if (std::cmp_less(std::min(source_pitch, target_pitch), source.run_bytes)) return std::nullopt;
  // CUDA has no larger one.
  if (!std::in_range<std::int32_t>(std::max(source_pitch, target_pitch))) return std::nullopt;
  return Rect{source.count(), source.run_bytes, static_cast<std::uint64_t>(source_pitch),
              static_cast<std::uint64_t>(target_pitch)};
}

MatchedRuns runs_of(Strides const& strides, Leader leader) {
  if (strides.element_bytes == 0 || std::ranges::count(strides.dimensions, 0U, &Dimension::length) != 0) return {};
  check_sizes(strides);

  std::vector<Dimension> joined{{strides.element_bytes, 1, 1}};
  for (auto const& each : in_order_of_memory(strides.dimensions, leader)) {
    if (continues(each, joined.back())) {
      joined.back().length *= each.length;
    } else {
      joined.push_back(each);
    }
  }
  return {runs_at(&Dimension::source, joined), runs_at(&Dimension::target, joined)};
}

RunCursor::RunCursor(Runs const& runs, std::uint64_t index) : steps_(runs.steps), offset_(runs.first) {
  for (auto const& step : steps_) {
    places_.push_back(index % step.count);
    offset_ += places_.back() * static_cast<std::uint64_t>(step.stride);
    index /= step.count;
  }
}

}  // namespace ferry
