#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include <cuda.h>

#include <ferry/device.hpp>

namespace ferry::cuda {

/// A kernel of a program's own file. The runtime knows only those that nvcc linked in, so this goes by the driver.
struct LoadedKernel final : Kernel {
  std::string name;
  CUcontext context = nullptr;
  CUfunction function = nullptr;
  std::uint64_t largest_block = 0;
  std::uint64_t most_shared_bytes = 0;
  std::optional<std::vector<std::size_t>> parameter_sizes;  ///< drivers before 550 don't tell

  [[nodiscard]] std::uint64_t max_block() const override { return largest_block; }
  [[nodiscard]] std::uint64_t max_shared_bytes() const override { return most_shared_bytes; }
  /// In the current context.
  void launch(Grid const& grid, std::span<std::size_t const> sizes, void** values, CUstream stream) const;
};

/// The files that one device has loaded.
class Modules {
 public:
  LoadedKernel const& load(CUcontext context, KernelFile const& file, std::string const& name);

 private:
  struct Module {
    std::shared_ptr<CUmod_st> handle;
    std::map<std::string, LoadedKernel> kernels;
  };

  std::map<void const*, Module> by_image_;
};

}  // namespace ferry::cuda
