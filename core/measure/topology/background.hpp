#pragma once

#include <filesystem>

#include <ferry/results.hpp>

#include "base/clock.hpp"

namespace ferry {

/// Spins for so long, and returns the share of that time in which it had a CPU.
double measure_cpu_share(Seconds time);

/// The CPU time of all processes since the machine started. `root` stands for "/".
std::optional<Seconds> machine_cpu_time(std::filesystem::path const& root = "/");

/// Tells how many CPUs other processes have kept busy since it was made.
class CpuWatch {
 public:
  [[nodiscard]] std::optional<double> others_cpus() const;

 private:
  static std::optional<Seconds> others_time();

  Instant started_ = steady_now();
  std::optional<Seconds> others_at_start_ = others_time();
};

/// Watches the host and the device for a moment, during which this process must do nothing else.
Background watch_background(DeviceInfo const& device);

}  // namespace ferry
