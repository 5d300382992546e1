#pragma once

#include <chrono>

#include <ferry/units.hpp>

/// docs/methods.md explains them.
namespace ferry::threshold {

/// Shares of some reference, below which a figure is a warning, and a failure.
struct Shares {
  double warn;
  double fail;
};

inline constexpr Shares pcie{0.70, 0.55};          ///< of the link's ceiling
inline constexpr Shares chip_to_chip{0.80, 0.50};  ///< of the least that healthy machines reach
inline constexpr double chip_to_chip_gb_per_s = 450;
inline constexpr double same_link = 0.98;      ///< half the lanes at twice the speed
inline constexpr double kernel_upload = 0.72;  ///< what is asked of it, as a share of what is asked of other copies
inline constexpr double kernel_bound_gb_per_s = 32;  ///< a kernel can fill any link up to this
inline constexpr double least_gb_per_s = 1;          ///< through a tunnel, or in memory that is shared with the host
inline constexpr double slow_copy = 0.85;            ///< of the best copy; it must also be unhealthy by itself
inline constexpr double slow_copy_alone = 0.75;      ///< where the best copy is all that there is to go by

inline constexpr double impossible = 2;       ///< times a peak
inline constexpr double untried_peak = 0.80;  ///< of each limit, where Ferry has never run on that vendor's GPUs
inline constexpr double fast_link_gb_per_s = 20;
inline constexpr double memory_to_fast_link = 2.5;
inline constexpr Nanoseconds launch = std::chrono::microseconds(20);

inline constexpr double known_pace = 0.96;  ///< operations in a cycle, of the architecture's and of the other units'
inline constexpr double known_scalar_pace = 0.92;  ///< of the architecture's, since a compiler may cost a few points
inline constexpr double untried_unit = 0.90;       ///< of the other units', on a chip that Ferry has not met
inline constexpr double untried_fp32 = 0.85;       ///< of the architecture's there, where cycles can be counted
inline constexpr double untried_pace = 0.40;       ///< and in other types, or with no such count
inline constexpr double busy_units = 0.50;         ///< of the time between a launch and its end, by the host's clock
inline constexpr Shares known_clock{0.96,
                                    0.45};  ///< of the boost clock, in scalar types. Someone may have set it lower
inline constexpr Shares known_matrix_clock{0.60, 0};
inline constexpr Shares untried_clock{0.80, 0};  ///< in fp32
inline constexpr Shares clock_at_power_limit{0.40, 0};
inline constexpr double ample_watts = 650;   ///< with such a limit, no scalar type reaches it on a known chip
inline constexpr double power_limit = 0.90;  ///< of the default

inline constexpr double tested_memory = 0.99;  ///< of what is free
inline constexpr double sweep = 0.45;          ///< of the memory's peak

inline constexpr double fabric_gb_per_s = 64;     ///< one way; a peer link that is faster is no PCIe link
inline constexpr Shares steady_peer{0.85, 0.75};  ///< of like links: one way over such a fabric
inline constexpr Shares other_peer{0.70, 0.55};
inline constexpr Shares lost_fabric{1, 0.55};  ///< of that rate, on a model that always has one
inline constexpr double mesh_gb_per_s = 160;   ///< one way; faster fabrics are switches or bridges
inline constexpr double same_group = 0.85;
inline constexpr double lone_peer = 1.0 / 3;      ///< of the best link that most of its model have
inline constexpr std::size_t peer_crowd = 5;      ///< beside so many fast devices, no slow one is so by design
inline constexpr double peer_to_host = 0.10;      ///< of the devices' rate to the host
inline constexpr double direct_to_detour = 0.60;  ///< of the same copy through the host

inline constexpr double duplex_warn = 0.45;  ///< of the lane alone
inline constexpr double duplex_info = 0.60;
inline constexpr double overlap = 1.15;
inline constexpr double shared_link = 0.80;
inline constexpr double far_numa = 0.15;

inline constexpr double outlier_deviations = 3;
inline constexpr double widest_spread = 2.5;    ///< of healthy devices, in times the loss at which a figure warns
inline constexpr double outlier_of_one = 0.05;  ///< the further loss by which one device makes outliers of several
inline constexpr double outlier_group = 0.05;   ///< the least share of the devices that can set the norm

inline constexpr double link_errors_a_minute = 8;  ///< corrected ones; a shorter run may have as many
inline constexpr double slowing_link_errors_a_second = 1000;

inline constexpr Seconds stall{0.5};  ///< a round of a burn-in, or twice that for one copy outside one
inline constexpr double stall_to_usual = 10;
inline constexpr Seconds sure_stall{1.5};      ///< so much longer than a usual round, however long that is
inline constexpr double decline = 0.85;        ///< of the rate at the start
inline constexpr double hot_for_long = 0.5;    ///< of a burn-in: then no cool stretch shows what heat costs
inline constexpr Seconds shortest_stretch{2};  ///< over which that rate is taken

inline constexpr double starved = 0.80;       ///< of a CPU
inline constexpr double lowered = 0.88;       ///< of the ceiling: on a busy host, worth looking into
inline constexpr double busy_cpus = 1.5;      ///< a host is busy from so many on
inline constexpr double link_traffic = 0.03;  ///< of the ceiling
inline constexpr Nanoseconds waiting_launch = std::chrono::microseconds(200);
inline constexpr double explained_share = 1.0 / 3;  ///< of the way to a healthy rate, that a cause must account for
inline constexpr double memory_to_spare = 1.5;      ///< times the link's rate, that the CPUs get from the memory
inline constexpr double experiment_gain = 1.08;     ///< less may be chance
inline constexpr double poor_scaling = 0.70;        ///< of one thread's rate, for each thread
inline constexpr double unsteady = 0.80;            ///< the slowest repetition, of the fastest

inline constexpr Seconds stale{12 * 3600};  ///< before the newest result
inline constexpr Seconds max_age{24 * 3600};
inline constexpr Seconds clock_error{3600};  ///< by which a result may lie in the future

inline constexpr double pageable = 0.80;
inline constexpr double noisy = 0.05;       ///< half the interval's width
inline constexpr double misaligned = 0.03;  ///< less is not worth saying
inline constexpr double misaligned_warn = 0.50;

}  // namespace ferry::threshold
