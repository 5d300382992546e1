#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include <ferry/cuda.hpp>

#include "context.hpp"
#include "modules.hpp"

namespace ferry::cuda {

struct CudaKernel final : Kernel {
  void const* function = nullptr;
  cudaFuncAttributes attributes{};

  [[nodiscard]] std::uint64_t max_block() const override {
    return static_cast<std::uint64_t>(attributes.maxThreadsPerBlock);
  }
  [[nodiscard]] std::uint64_t max_shared_bytes() const override {
    return static_cast<std::uint64_t>(attributes.maxDynamicSharedSizeBytes);
  }
};

struct CudaTexture final : Texture {
  cudaTextureObject_t object = 0;
  Scope owner;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(int ordinal, DeviceInfo info) : ordinal_(ordinal), info_(std::move(info)) {}

  [[nodiscard]] DeviceInfo const& info() const override { return info_; }
  std::optional<std::string> lacks(Feature feature) override;
  std::optional<std::uint64_t> free_bytes() override;
  CudaKernel const& kernel(std::string const& name) override;
  Kernel const& load(KernelFile const& file, std::string const& name) override;
  std::unique_ptr<Texture> texture(View floats) override;
  std::uint64_t max_texture_elements() override;
  std::shared_ptr<VendorProduct> vendor_product(MatrixType type, std::uint64_t order) override;
  Peers connect(Device& peer) override;
  Scope activate() override { return std::make_shared<Current>(context()); }
  void const* address_space() override { return &started_in(); }
  [[nodiscard]] bool kernels_take_host_addresses() const override { return true; }

  [[nodiscard]] int ordinal() const { return ordinal_; }
  CUcontext context();
  [[nodiscard]] int attribute(cudaDeviceAttr which) const;
  /// Holds the queue until the scope ends, or the device has counted `cycles`.
  Scope hold(Queue& queue, std::uint64_t cycles);

  /// Owns a handle of this device, and releases it whichever thread and device are current then.
  template <typename Handle>
  std::shared_ptr<Handle> own(Handle* handle, cudaError_t (*release)(Handle*)) {
    return {handle, [context = context(), release](Handle* owned) {
              if (started_in().forked()) return;
              Current const current(context);
              release(owned);
            }};
  }

 private:
  Buffer create_buffer(MemoryKind kind, std::uint64_t size) override;
  std::unique_ptr<Queue> create_queue(Timing timing) override;
  bool gate_works();

  int ordinal_;
  DeviceInfo info_;
  std::atomic<CUcontext> context_ = nullptr;

  std::recursive_mutex mutex_;  ///< over all that follows
  std::map<std::string, CudaKernel> kernels_;
  Modules modules_;
  std::optional<bool> gate_works_;
  Buffer gate_flags_;
  std::uint64_t tickets_ = 0;
};

/// Throws UsageError for another backend's object.
template <typename Own, typename Base>
Own& as(Base& object) {
  auto* const own = dynamic_cast<Own*>(&object);
  if (own == nullptr) throw UsageError("CUDA was handed an object of another backend");
  return *own;
}

}  // namespace ferry::cuda
