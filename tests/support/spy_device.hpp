#pragma once

#include <atomic>
#include <functional>

#include "support/wrapped_device.hpp"

namespace ferry::test {

/// Hands all work on to another device, real or fake, and lets a test watch it, break it, or change its answers.
class SpyDevice final : public WrappedDevice {
 public:
  enum class Call { copy, launch, mark, wait, finish };

  using WrappedDevice::WrappedDevice;

  Kernel const& kernel(std::string const& name) override;

  /// The call with this number from now, on any queue, throws DriverError with the word "injected".
  void fail_call(int number) { calls_to_failure_ = number; }
  /// Whether that is still to come. It then no longer is.
  bool call_off_failure() { return calls_to_failure_.exchange(0) > 0; }

  /// Sees each call of a queue before it is handed on, on the caller's thread.
  std::function<void(Call)> watch = [](Call) {};
  std::function<bool(View)> is_ordinary = [](View) { return true; };
  bool capturing = false;
  bool has_kernels = true;

 private:
  class SpyQueue;

  std::unique_ptr<Queue> create_queue(Timing timing) override;
  void note(Call call);

  std::atomic<int> calls_to_failure_ = 0;
};

}  // namespace ferry::test
