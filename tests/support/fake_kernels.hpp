#pragma once

#include <span>
#include <string>

#include <ferry/queue.hpp>

namespace ferry::test {

/// A copy kernel's effect, as a loop on the host.
struct FakeKernel final : Kernel {
  using Body = void(std::span<Argument const>);

  explicit FakeKernel(Body* body) : run(body) {}
  [[nodiscard]] std::uint64_t max_block() const override { return 256; }

  Body* run;
};

/// Throws Unsupported for all but the copy kernels.
FakeKernel const& fake_kernel(std::string const& name);

}  // namespace ferry::test
