#include "measure/plan/axis.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "results/names.hpp"

namespace ferry {
namespace {

std::uint64_t parse_number(Axis const& axis, std::string_view text) {
  return parse_quantity(axis.name, trim(text), axis.kind == Axis::Kind::offset ? 0 : 1, axis.maximum);
}

std::function<std::uint64_t(std::uint64_t)> parse_step(Axis const& axis, std::string_view step) {
  if (step.starts_with('+')) {
    auto const stride = parse_quantity(axis.name + " step", step.substr(1), 1, axis.maximum);
    return [stride](std::uint64_t value) { return value + stride; };
  }
  double const factor = lower(step).starts_with('x') ? parse_decimal(step.substr(1)).value_or(0) : 0;
  if (factor <= 1) {
    throw UsageError(fmt::format("bad step '{}' for {}; use +S, or xF with F above 1", step, axis.name));
  }
  return [factor](std::uint64_t value) {
    return std::max(value + 1,
                    static_cast<std::uint64_t>(std::round(std::min(static_cast<double>(value) * factor, 0x1p62))));
  };
}

void append_range(Axis const& axis, std::string_view range, std::vector<AxisValue>& values) {
  auto const dots = range.find("..");
  auto const colon = range.find(':', dots);
  auto const first = parse_number(axis, range.substr(0, dots));
  auto const last = parse_number(axis, range.substr(0, colon).substr(dots + 2));
  if (last < first) throw UsageError(fmt::format("the {} range '{}' runs backwards", axis.name, range));

  std::string_view const natural_step = axis.kind == Axis::Kind::offset ? "+1" : "x2";
  auto const next = parse_step(axis, colon == std::string_view::npos ? natural_step : range.substr(colon + 1));
  for (auto value = first; value <= last; value = next(value)) {
    values.emplace_back(value);
    limit_points(static_cast<double>(values.size()));
  }
}

}  // namespace

Axis Axis::bytes(std::string name, std::string defaults) { return {std::move(name), Kind::bytes, std::move(defaults)}; }
Axis Axis::count(std::string name, std::string defaults) { return {std::move(name), Kind::count, std::move(defaults)}; }

Axis Axis::offset(std::string name, std::string defaults) {
  return {std::move(name), Kind::offset, std::move(defaults), {}, GiB};
}

Axis Axis::choice(std::string name, std::vector<std::string> choices) {
  if (choices.empty()) throw UsageError(fmt::format("the axis '{}' has no choices", name));
  return {std::move(name), Kind::choice, choices.front(), std::move(choices)};
}

Axis Axis::host_memory(std::string defaults) {
  return {"memory", Kind::choice, std::move(defaults), {names<MemoryKind>.begin(), names<MemoryKind>.end() - 1}};
}

AxisDefaults axis_defaults(Group const& group) {
  AxisDefaults defaults;
  for (auto const& test : group.cases) {
    for (auto const& axis : test.axes) {
      auto const values = parse_values(axis, axis.defaults);
      if (values.size() == 1) defaults[test.name].emplace_back(axis.name, values[0]);
    }
  }
  return defaults;
}

void limit_points(double count) {
  if (count <= max_points) return;
  throw UsageError(
      fmt::format("the sweep has more than {} points, which is the limit; use a larger step (A..B:+S or "
                  "A..B:xF) or fewer values",
                  max_points));
}

std::vector<AxisValue> parse_values(Axis const& axis, std::string_view text) {
  std::vector<AxisValue> values;
  for (auto const& item : split(text, ',')) {
    if (axis.kind == Axis::Kind::choice) {
      values.emplace_back(item);
    } else if (item.find("..") != std::string::npos) {
      append_range(axis, item, values);
    } else {
      values.emplace_back(parse_number(axis, item));
    }
  }
  std::set<AxisValue> seen;
  std::erase_if(values, [&](AxisValue const& value) { return !seen.insert(value).second; });
  return values;
}

}  // namespace ferry
