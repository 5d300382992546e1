#pragma once

#include <string>
#include <vector>

#include <ferry/results.hpp>

#include "base/names.hpp"
#include "report/document.hpp"
#include "results/verdict.hpp"

namespace ferry {

enum class RateUnit { gb_per_s, gib_per_s, gbit_per_s };
template <>
inline constexpr auto names<RateUnit> = std::to_array<std::string_view>({"GB/s", "GiB/s", "Gbit/s"});

double in_unit(double gb_per_s, RateUnit unit);
/// The number alone.
std::string format_rate(double gb_per_s, RateUnit unit);
/// The interval's half-width, "±0.4%", or nothing.
std::string format_spread(Result const& result);
/// The rate with its unit, or else the time.
std::string headline(Result const& result, RateUnit unit, double time_scale = 1);
/// Labels and values of what else is worth reading: lanes, overlap, traffic, a case's own metrics.
std::vector<std::pair<std::string, std::string>> further_figures(Result const& result, RateUnit unit);

/// "4 KiB" for an axis of bytes.
std::string format_axis(std::string_view name, AxisValue const& value);
/// "4 KiB, pinned, offset 4", without what goes without saying.
std::string describe_axes(Axes const& axes);
/// "upload:misaligned (4 KiB, pinned, offset 4) on cuda:0".
std::string describe(Result const& result);
/// "cuda:0 NVIDIA H100 (gpu, driver 580.1)".
std::string describe(DeviceInfo const& device);
/// What is known of its link, its NUMA node and what disturbs it. It may be empty.
std::string describe_place(DeviceInfo const& device);
doc::Tone tone_of(Verdict verdict);
/// "1 device", "2 devices".
std::string counted(std::uint64_t count, std::string const& one, std::string const& many = {});

}  // namespace ferry
