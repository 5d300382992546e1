#include "base/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/strings.hpp"

namespace ferry {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t bytes;
};

constexpr auto binary_units =
    std::to_array<Unit>({{"B", 1}, {"KiB", KiB}, {"MiB", MiB}, {"GiB", GiB}, {"TiB", 1024 * GiB}, {"PiB", MiB* GiB}});
constexpr auto decimal_units =
    std::to_array<Unit>({{"kB", 1'000}, {"MB", 1'000'000}, {"GB", 1'000'000'000}, {"TB", 1'000'000'000'000}});

std::optional<std::uint64_t> unit_size(std::string const& suffix) {
  // "k" and "ki" are short for "kib".
  for (auto const& unit : binary_units) {
    if (lower(unit.name).starts_with(suffix)) return unit.bytes;
  }
  for (auto const& unit : decimal_units) {
    if (lower(unit.name) == suffix) return unit.bytes;
  }
  return std::nullopt;
}

template <typename Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  Number value{};
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::optional<double> parse_decimal(std::string_view text) {
  auto const value = parse_whole_text<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::uint64_t> parse_digits(std::string_view text) { return parse_whole_text<std::uint64_t>(text); }

std::uint64_t parse_quantity(std::string_view what, std::string_view text, std::uint64_t minimum,
                             std::uint64_t maximum) {
  auto const unit_start = text.find_last_of("0123456789.") + 1;
  auto const number = parse_decimal(text.substr(0, unit_start));
  if (!number) throw UsageError(fmt::format("{} '{}' is not a number such as 4096, 4KiB or 1.5MB", what, text));

  auto const suffix = trim(text.substr(unit_start));
  auto const unit = unit_size(lower(suffix));
  if (!unit) {
    throw UsageError(fmt::format(
        "unknown unit '{}' in {} '{}'; choose from B, KiB, MiB, GiB, TiB (also K, M, G, T) and kB, MB, GB, TB", suffix,
        what, text));
  }

  auto const value = *number * static_cast<double>(*unit);
  if (value < static_cast<double>(minimum) || value > static_cast<double>(maximum)) {
    throw UsageError(fmt::format("{} '{}' is out of range: it must be from {} to {}{}", what, text, minimum, maximum,
                                 maximum >= GiB ? " (" + format_size(maximum) + ")" : ""));
  }
  // 1.1 MB is whole, though its nearest double is not.
  if (std::abs(value - std::round(value)) > value * 1e-15) {
    throw UsageError(fmt::format("{} '{}' is {}, which is not a whole number", what, text, value));
  }
  return static_cast<std::uint64_t>(std::llround(value));
}

std::string format_size(std::uint64_t bytes) {
  auto best = fmt::format("{} B", bytes);
  auto const consider = [&](Unit const& unit) {
    bool const exact = bytes % unit.bytes == 0 || (bytes % unit.bytes) * 2 == unit.bytes;
    if (bytes < unit.bytes || !exact) return;
    auto const text = fmt::format("{}{} {}", bytes / unit.bytes, bytes % unit.bytes == 0 ? "" : ".5", unit.name);
    if (text.find(' ') < best.find(' ')) best = text;
  };
  std::ranges::for_each(binary_units, consider);
  std::ranges::for_each(decimal_units, consider);
  return best;
}

std::string format_rough_size(std::uint64_t bytes) {
  auto unit = binary_units.front();
  for (auto const& larger : binary_units) {
    if (bytes >= larger.bytes) unit = larger;
  }
  if (bytes % unit.bytes == 0) return fmt::format("{} {}", bytes / unit.bytes, unit.name);
  return fmt::format("{} {}", format_figure(static_cast<double>(bytes) / static_cast<double>(unit.bytes)), unit.name);
}

std::string format_time(Nanoseconds time) {
  auto value = time.count();
  for (auto const* unit : {"ns", "µs", "ms"}) {
    if (value < 999.5) return fmt::format("{} {}", format_figure(value), unit);
    value /= 1000;
  }
  return format_figure(value) + " s";
}

std::string format_duration(Seconds time) {
  if (time < Seconds(10)) return fmt::format("{:g} s", std::round(time.count() * 10) / 10);
  auto rest = std::round(time.count());
  std::string text;
  for (auto const& [unit, name] : {std::pair(3600.0, "h"), {60.0, "min"}, {1.0, "s"}}) {
    auto const count = std::floor(rest / unit);
    if (count > 0) text += fmt::format("{}{:.0f} {}", text.empty() ? "" : " ", count, name);
    rest -= count * unit;
  }
  return text;
}

std::string format_percent(double fraction) {
  return fmt::format("{:.{}f}%", 100 * fraction, std::abs(fraction) < 0.0995 ? 1 : 0);
}

std::string format_figure(double value) {
  // The factor lets 9.996 count as the 10.0 that it rounds to.
  auto const magnitude = std::isnormal(value) ? std::floor(std::log10(std::abs(value) * 1.0005)) : 2;
  return fmt::format("{:.{}f}", value, static_cast<int>(std::clamp(2 - magnitude, 0.0, 9.0)));
}

}  // namespace ferry
