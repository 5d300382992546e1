#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "api.hpp"
#include "host_buffers.hpp"
#include "quirks.hpp"

namespace ferry::opencl {

struct OpenclKernel final : Kernel {
  Owned<compute::kernel> handle;
  std::string name;
  cl_context context = nullptr;
  std::uint64_t parameters = 0;
  std::uint64_t largest_block = 0;
  std::uint64_t most_shared_bytes = 0;
  /// Arguments are state of the kernel, so setting them and launching must be one step.
  mutable std::mutex launching;

  [[nodiscard]] std::uint64_t max_block() const override { return largest_block; }
  [[nodiscard]] std::uint64_t max_shared_bytes() const override { return most_shared_bytes; }
};

struct OpenclTexture final : Texture {
  Owned<compute::buffer> floats;
  Owned<compute::buffer> image;  ///< Boost.Compute has no class for an image over a buffer
  std::uint64_t first = 0;

  [[nodiscard]] std::uint64_t origin() const override { return first; }
};

class OpenclDevice final : public Device {
 public:
  /// Without a context, it makes one when first used.
  OpenclDevice(compute::device device, DeviceInfo info, Quirks quirks, compute::context context = {})
      : device_(std::move(device)), info_(std::move(info)), quirks_(quirks), context_(std::move(context)) {}

  [[nodiscard]] DeviceInfo const& info() const override { return info_; }
  std::optional<std::string> lacks(Feature feature) override;
  Kernel const& kernel(std::string const& name) override;
  Kernel const& load(KernelFile const& file, std::string const& name) override;
  std::unique_ptr<Texture> texture(View floats) override;
  std::uint64_t max_texture_elements() override;
  Peers connect(Device& peer) override;
  void const* address_space() override { return context().get(); }
  [[nodiscard]] bool kernels_take_host_addresses() const override { return false; }

  [[nodiscard]] compute::device const& handle() const { return device_; }
  [[nodiscard]] Quirks const& quirks() const { return quirks_; }
  compute::context context();
  HostBuffers& host_buffers();

 private:
  struct Program {
    Owned<compute::program> handle;
    std::map<std::string, OpenclKernel> kernels;
  };

  Buffer create_buffer(MemoryKind kind, std::uint64_t size) override;
  std::unique_ptr<Queue> create_queue(Timing timing) override;
  compute::command_queue new_queue(Timing timing);
  compute::program compile(KernelFile const& file, std::string options);
  compute::program compile_matrix_kernels(std::string const& type);
  /// Makes the program if it is the first of its kernels to be asked for.
  Kernel const& find(KernelFile const& file, std::string const& name, std::string const& matrix_type = {});
  std::optional<std::string> probe(Feature feature);
  bool kernels_see_host_memory(MemoryKind kind);

  compute::device device_;
  DeviceInfo info_;
  Quirks quirks_;

  std::recursive_mutex mutex_;  ///< over all that follows
  Owned<compute::context> context_;
  Owned<compute::command_queue> own_queue_;
  std::shared_ptr<HostBuffers> host_buffers_;
  std::map<std::pair<char const*, std::string>, Program> programs_;  ///< by their source and matrix type
  std::map<Feature, std::optional<std::string>> lacking_;
};

}  // namespace ferry::opencl
