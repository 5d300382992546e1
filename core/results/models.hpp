#pragma once

#include <cstdint>
#include <optional>

#include <ferry/device.hpp>

namespace ferry {

/// What carries a device's copies to and from the host.
enum class Attachment {
  pcie,
  chip_to_chip,   ///< NVLink to a Grace CPU. Such a GPU also shows a PCIe link, which carries none of its copies
  shared_memory,  ///< a CPU or an integrated GPU
};

/// How a model's GPUs are joined to each other.
enum class Fabric {
  unknown,     ///< PCIe, perhaps with bridges
  all_to_all,  ///< NVLink between every two
  mesh,        ///< eight, with links of several widths between some of them
};

/// An amount of arithmetic in each type, where a multiply-add is two. 0 is unknown. Products of matrices are dense, and
/// those of floats narrower than fp32 have fp32 sums.
struct ByType {
  double fp16 = 0;
  double fp32 = 0;
  double fp64 = 0;
  double int32 = 0;
  double matrix_16_bit = 0;
  double matrix_tf32 = 0;
  double matrix_fp8 = 0;
  double matrix_int8 = 0;
  double matrix_fp64 = 0;
  bool is_confirmed = false;  ///< Ferry has measured a chip at these rates
};

/// What data sheets say of a device. Other tools' output gives only its name.
struct Model {
  Attachment attachment = Attachment::pcie;
  std::optional<LinkSpeed> best_link{};
  std::optional<double> memory_gb_per_s{};  ///< the peak; of a model with several, the lowest
  Fabric fabric = Fabric::unknown;
  double chip_to_chip_gb_per_s = 0;  ///< the least that healthy ones reach over that link
  ByType per_cycle{};                ///< of one compute unit
  double unit_cycles_per_ns = 0;     ///< of all its units together, at its boost clock
  bool is_untried = false;           ///< Ferry has never run on its vendor's GPUs
  std::uint64_t units = 0;           ///< these two are 0 if they are unknown
  double boost_mhz = 0;

  /// The peak at its boost clock.
  [[nodiscard]] std::optional<double> gop_per_s(double ByType::*type) const;
};

/// The device's own facts come first, and the table of hardware fills in the rest.
Model model_of(DeviceInfo const& device);

/// For one compute unit of a GPU that the table lacks, by its architecture or vendor. 0 if that is unknown too.
double least_fp32_per_cycle(DeviceInfo const& device);

/// Whether Ferry's kernels have run on such a chip. On another, an error that all units share may be Ferry's own.
inline bool is_tried_architecture(DeviceInfo const& device) { return device.architecture == "sm_90"; }

/// A slice of a GPU, which has the PCI address of the whole.
bool is_partition(DeviceInfo const& device);

}  // namespace ferry
