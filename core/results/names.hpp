#pragma once

#include <ferry/results.hpp>
#include <ferry/verdict.hpp>

#include "device/names.hpp"

namespace ferry {

template <>
inline constexpr auto names<Clock> = std::to_array<std::string_view>({"host", "device"});
template <>
inline constexpr auto names<Status> = std::to_array<std::string_view>({"ok", "skipped", "failed"});
template <>
inline constexpr auto names<Verdict> = std::to_array<std::string_view>({"pass", "inconclusive", "warn", "unknown",
                                                                        "fail"});
template <>
inline constexpr auto names<Severity> = std::to_array<std::string_view>({"info", "warn", "fail"});
template <>
inline constexpr auto names<FindingCode> = std::to_array<std::string_view>(
    {"case-failed",   "no-response",      "device-missing",  "link-width",        "link-generation",
     "below-ceiling", "above-ceiling",    "below-minimum",   "outlier",           "noisy",
     "busy",          "throttled",        "far-numa",        "no-overlap",        "shared-link",
     "pageable",      "misaligned",       "small-transfer",  "link-unknown",      "not-measured",
     "no-gpu",        "slow-copy",        "slow-memory",     "slow-peer",         "slow-duplex",
     "link-made-up",  "link-errors",      "memory-errors",   "peer-through-host", "stall",
     "decline",       "cut-short",        "host-missing",    "stale-result",      "unlike-peers",
     "lowered",       "repeated-pinning", "wait-after-copy", "minor-copies"});
template <>
inline constexpr auto names<Load> = std::to_array<std::string_view>({"link", "memory", "arithmetic"});
template <>
inline constexpr auto names<Sensor> = std::to_array<std::string_view>({"celsius", "watts", "clock_mhz",
                                                                       "memory_clock_mhz"});

}  // namespace ferry
