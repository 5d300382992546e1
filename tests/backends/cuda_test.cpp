#include <ferry/cuda.hpp>
#include <ferry/suites.hpp>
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

TEST_F(Cuda, SeesThatTwoAdoptedPointersOverlap) {
  constexpr std::size_t size = 8'000'000;
  auto const buffer = device->allocate(MemoryKind::device, 2 * size + 1);
  auto const* const start = cuda::pointer<char>(buffer.view());
  auto const queue = device->make_queue();
  auto const source = cuda::view(start, size);
  EXPECT_THAT([&] { queue->copy(source, cuda::view(start + size - 1, size)); }, Refuses("overlap"));
  EXPECT_THAT([&] { Transfer(device).copy(*queue, source, cuda::view(start + 1001, size)); }, Refuses("overlap"));
  EXPECT_NO_THROW(queue->copy(source, cuda::view(start + size, size)));
  queue->finish();
}

TEST_F(Cuda, ADeviceThatIsOpenedTwiceIsOne) {
  auto const buffer = cuda::device(0)->allocate(MemoryKind::device, 4);
  auto const queue = cuda::device(0)->make_queue();
  std::array<char, 4> const data{};
  EXPECT_NO_THROW(Transfer(device).copy(*queue, host_view(data), buffer.view()));
  queue->finish();
}

TEST_F(Cuda, TellsPinnedMemoryFromPageable) {
  auto const pinned = device->allocate(MemoryKind::pinned, 16);
  EXPECT_EQ(cuda::view(pinned.view().data(), 16).kind, MemoryKind::pinned);
  EXPECT_EQ(cuda::view(&pinned, 1).kind, MemoryKind::pageable);
}

TEST_F(Cuda, KernelsReachEachKindOfPinnedMemory) {
  Selection const selection{{"*:misaligned"}, {{"method", "kernel"}, {"memory", "pinned,registered,write-combined"}}};
  EXPECT_THAT(run(suites::everything(), device, selection, {.iterations = 2}), AllOf(SizeIs(6), Each(IsVerified())));
}

TEST_F(Cuda, AFullDeviceIsOutOfMemoryAndLeavesNoError) {
  EXPECT_THROW(std::ignore = device->allocate(MemoryKind::device, device->info().memory_bytes.value_or(0)),
               OutOfMemory);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Cuda, OnANearlyFullDeviceWhatDoesNotFitIsSkipped) {
  auto const active = device->activate();
  std::size_t room = 0;
  std::size_t total = 0;
  cuda::check(cudaMemGetInfo(&room, &total), "cudaMemGetInfo");
  auto const ballast = device->allocate(MemoryKind::device, room - (200U << 20U));
  EXPECT_THAT(run(suites::everything(), device, {{"upload:aligned"}, {{"size", "1GiB,16MiB"}}}, {.iterations = 2}),
              ElementsAre(Ended(Status::skipped, "out of memory"), IsVerified()));
}

using CudaDeathTest = Cuda;

TEST_F(CudaDeathTest, AfterAKernelFaultsNoLaterCaseHasAFigure) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto group = suites::everything();
  auto const stray = [](Trial& trial) {
    View const nowhere{reinterpret_cast<void*>(256), 0, 16, MemoryKind::device};  // NOLINT(performance-no-int-to-ptr)
    trial.measure({}, [&](Queue& queue) {
      queue.launch(trial.device().kernel("copy_bytes"), {}, {nowhere, nowhere, nowhere.size});
    });
  };
  group.cases.insert(group.cases.begin(), {"stray", stray});
  auto const expected = ElementsAre(Ended(Status::failed, "illegal"), Ended(Status::skipped, "was lost in stray"));
  EXPECT_EXIT(std::_Exit(Value(run(group, device, {{"stray", "device:copy"}}), expected) ? 0 : 1), ExitedWithCode(0),
              "");
}

TEST_F(Cuda, RefusesAnAbsentOrdinalAndAnotherBackendsDevice) {
  EXPECT_THAT([] { cuda::device(999); }, Refuses<NoDevice>("choose from 0"));
  EXPECT_THAT([] { cuda::ordinal(FakeDevice()); }, Refuses("another backend"));
}

}  // namespace
}  // namespace ferry::test
