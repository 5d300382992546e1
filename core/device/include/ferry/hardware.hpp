#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <ferry/units.hpp>

namespace ferry {

/// The settings of a device, or of a bridge between it and its root port.
struct PciFunction {
  std::string pci{};
  std::uint64_t max_payload = 0;  ///< in bytes, as the next two
  std::uint64_t max_payload_supported = 0;
  std::uint64_t max_read_request = 0;
  bool aspm = false;          ///< its link may sleep
  bool acs_redirect = false;  ///< it sends traffic between peers up to the root port

  bool operator==(PciFunction const&) const = default;
};

enum class Iommu { off, passthrough, translating };

enum class ErrorKind { replays, aer_corrected, aer_uncorrected, ecc_corrected, ecc_uncorrected, remapped_rows, nvlink };

/// A counter, as it stood before the load and after it.
struct ErrorCount {
  std::uint64_t before = 0;
  std::uint64_t after = 0;
  bool is_lost = false;  ///< it could no longer be read at the end, so `after` is an earlier reading

  /// A counter that was reset meanwhile has counted from 0.
  [[nodiscard]] std::uint64_t growth() const { return after >= before ? after - before : after; }

  bool operator==(ErrorCount const&) const = default;
};

/// Whether bad rows of a GPU's memory have been replaced by spare ones.
enum class Remapping { done, pending, failed };

/// What a GPU's driver and Linux say of it. What could not be read is empty.
struct HardwareReadings {
  std::vector<PciFunction> path{};  ///< from the device towards its root port
  bool needs_root = false;          ///< to read the path
  std::optional<Iommu> iommu{};
  std::optional<std::uint64_t> bar_bytes{};  ///< the largest window through which others reach its memory
  std::optional<bool> confidential{};
  std::string vbios{};
  std::optional<std::uint64_t> active_nvlinks{};
  std::optional<Remapping> remapping{};
  std::map<ErrorKind, ErrorCount> errors{};
  Seconds counted_for{};  ///< between the counters' first reading and their last
  /// The codes of NVIDIA's Xid events in that time, each once. Absent where Ferry could not listen.
  std::optional<std::vector<std::uint64_t>> xids{};
  std::optional<double> power_limit_watts{};
  std::optional<double> default_power_limit_watts{};

  bool operator==(HardwareReadings const&) const = default;
};

}  // namespace ferry
