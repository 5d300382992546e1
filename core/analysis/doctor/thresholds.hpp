#pragma once

/// docs/doctor.md gives the basis of each.
namespace ferry::threshold {

inline constexpr double healthy_share = 0.70;  ///< of the link's ceiling
inline constexpr double failing_share = 0.55;
inline constexpr double far_numa = 0.15;
inline constexpr double overlap = 1.15;
inline constexpr double shared_link = 0.80;
inline constexpr double outlier = 0.10;
inline constexpr double outlier_deviations = 3;
inline constexpr double noisy = 0.05;       ///< half the interval's width
inline constexpr double misaligned = 0.03;  ///< less is not worth saying

}  // namespace ferry::threshold
