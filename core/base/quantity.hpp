#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <ferry/units.hpp>

namespace ferry {

inline constexpr std::uint64_t KiB = 1024;
inline constexpr std::uint64_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = 1024 * MiB;

/// The whole text as a finite decimal number, in any locale.
std::optional<double> parse_decimal(std::string_view text);
/// The whole text as digits.
std::optional<std::uint64_t> parse_digits(std::string_view text);

/// A whole number with an optional unit: "4096", "4KiB", "1.5MB", "64m". `maximum` is at most 2^53. Throws UsageError,
/// which calls the number `what`.
std::uint64_t parse_quantity(std::string_view what, std::string_view text, std::uint64_t minimum,
                             std::uint64_t maximum);

/// Exact, in the unit that makes it shortest: "4 KiB", "1.5 MB", "4097 B".
std::string format_size(std::uint64_t bytes);
/// To three figures: "23.4 GiB".
std::string format_rough_size(std::uint64_t bytes);
/// To three figures: "8.02 µs".
std::string format_time(Nanoseconds time);
/// To the second: "45 s", "2 min 5 s", "1 h 30 min". Under ten seconds, to a tenth.
std::string format_duration(Seconds time);
/// "12%", "0.4%".
std::string format_percent(double fraction);
/// To three figures, or all those before the point, with no exponent.
std::string format_figure(double value);

}  // namespace ferry
