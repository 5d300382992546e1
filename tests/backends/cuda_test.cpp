#include <ferry/cuda.hpp>
#include <ferry/transfer.hpp>

#include "support/every_device.hpp"
#include "support/fake_device.hpp"

namespace ferry::test {
namespace {

class Cuda : public Test {
 protected:
  void SetUp() override {
    try {
      device = cuda::device(0);
    } catch (NoDevice const& error) {
      GTEST_SKIP() << error.what();
    }
  }

  std::shared_ptr<Device> device;
};

TEST_F(Cuda, TransfersOnTheCallersStreamAndMemory) {
  constexpr std::size_t size = 9'000'001;
  void* remote = nullptr;
  cuda::check(cudaMalloc(&remote, size + 3), "cudaMalloc");
  std::vector<char> back(size);
  auto const queue = cuda::adopt(*device, nullptr);
  cuda::check(cudaMemsetAsync(remote, 5, size + 3, nullptr), "cudaMemsetAsync");

  auto const view = cuda::view(static_cast<char*>(remote) + 3, size);
  EXPECT_EQ(view.kind, MemoryKind::device);
  EXPECT_EQ(view.offset, 3);
  Transfer(device).copy(*queue, view, cuda::view(back.data(), size));
  cuda::check(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
  EXPECT_EQ(std::ranges::count(back, 5), size);
  cudaFree(remote);
}

TEST_F(Cuda, TellsPinnedMemoryFromPageable) {
  auto const pinned = device->allocate(MemoryKind::pinned, 16);
  EXPECT_EQ(cuda::view(pinned.view().data(), 16).kind, MemoryKind::pinned);
  EXPECT_EQ(cuda::view(&pinned, 1).kind, MemoryKind::pageable);
}

TEST_F(Cuda, AFullDeviceIsOutOfMemoryAndLeavesNoError) {
  EXPECT_THROW(std::ignore = device->allocate(MemoryKind::device, device->info().memory_bytes.value_or(0)),
               OutOfMemory);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Cuda, RefusesAnAbsentOrdinalAndAnotherBackendsDevice) {
  EXPECT_THAT([] { cuda::device(999); }, Refuses<NoDevice>("choose from 0"));
  EXPECT_THAT([] { cuda::ordinal(FakeDevice()); }, Refuses("another backend"));
}

}  // namespace
}  // namespace ferry::test
