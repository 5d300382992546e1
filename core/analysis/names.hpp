#pragma once

#include <ferry/comparison.hpp>
#include <ferry/diagnosis.hpp>

#include "results/names.hpp"

namespace ferry {

template <>
inline constexpr auto names<Change> = std::to_array<std::string_view>({"failed", "slower", "missing", "inconclusive",
                                                                       "faster", "same", "new"});
template <>
inline constexpr auto names<Figure> = std::to_array<std::string_view>({"upload", "download", "device copy"});
template <>
inline constexpr auto names<HealthCheck> = std::to_array<std::string_view>({"data", "link", "upload", "download",
                                                                            "memory", "peer-links", "duplex",
                                                                            "alignment", "outlier", "steadiness",
                                                                            "conditions", "errors", "endurance"});
template <>
inline constexpr auto names<CheckOutcome> = std::to_array<std::string_view>({"not-judged", "held", "violated"});
template <>
inline constexpr auto names<Cause> = std::to_array<std::string_view>(
    {"narrow-link", "link-traffic", "compute-units", "starved-cpu", "host-memory", "copy-engine", "small-pages",
     "far-numa", "unsteady", "link-errors", "packet-size", "aspm", "acs", "iommu", "small-bar", "confidential",
     "memory-errors", "throttling"});
template <>
inline constexpr auto names<Standing> = std::to_array<std::string_view>({"shown", "guessed", "ruled-out",
                                                                         "not-examined"});

}  // namespace ferry
