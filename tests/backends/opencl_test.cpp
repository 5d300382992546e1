#include <ferry/opencl.hpp>
#include <ferry/transfer.hpp>

#include "support/every_device.hpp"

namespace ferry::test {
namespace {

namespace compute = boost::compute;

class Opencl : public Test {
 protected:
  void SetUp() override {
    try {
      listed = open_device("opencl:0");
    } catch (NoDevice const& error) {
      GTEST_SKIP() << error.what();
    }
    context = compute::context(opencl::context(*listed).get_device());
    native = compute::command_queue(context, context.get_device());
  }

  std::shared_ptr<Device> listed;
  compute::context context;
  compute::command_queue native;
};

TEST_F(Opencl, TransfersOnTheCallersQueueAndBuffer) {
  std::vector<char> const data(9'000'001, 5);
  std::vector<char> back(data.size());
  compute::buffer const buffer(context, data.size());
  auto const device = opencl::device(native);
  EXPECT_EQ(device->info(), listed->info());

  Transfer(device).copy(*opencl::adopt(*device, native), host_view(data), opencl::view(buffer));
  native.enqueue_read_buffer(buffer, 0, back.size(), back.data());
  EXPECT_TRUE(back == data);
}

TEST_F(Opencl, RefusesAQueueOfAnotherContext) {
  EXPECT_THAT([&] { opencl::adopt(*listed, native); }, Refuses("another device or context"));
}

TEST_F(Opencl, RefusesMemoryAndQueuesOfAnotherContextOfTheDevice) {
  compute::buffer const buffer(context, 4);
  std::array<char, 4> const data{};
  auto const queue = listed->make_queue();
  EXPECT_THAT([&] { queue->copy(host_view(data), opencl::view(buffer)); }, Refuses("another backend or context"));
  EXPECT_THAT([&] { Transfer(opencl::device(native)).copy(*queue, host_view(data), opencl::view(buffer)); },
              Refuses("another context"));
}

TEST_F(Opencl, RefusesMarkersAndKernelsOfAnotherContext) {
  auto const other = opencl::device(native);
  auto const queue = listed->make_queue(Timing::on);
  auto const marker = other->make_queue(Timing::on)->mark();
  marker->wait();
  EXPECT_THAT([&] { queue->wait(*marker); }, Refuses("marker belongs to another"));
  EXPECT_THAT([&] { return queue->mark()->since(*marker); }, Refuses("marker belongs to another"));
  EXPECT_THAT([&] { queue->launch(other->kernel("empty"), {}, {}); }, Refuses("kernel belongs to another"));
  queue->finish();
}

TEST_F(Opencl, SeesThatSubBuffersOverlap) {
  auto const buffer = listed->allocate(MemoryKind::device, 16384);
  auto const queue = listed->make_queue();
  auto const part = opencl::buffer(buffer.view().slice(4096, 8192));
  EXPECT_THAT([&] { queue->copy(opencl::view(part), buffer.view().slice(8192, 8192)); }, Refuses("overlap"));
  EXPECT_NO_THROW(queue->check_copy(opencl::view(part).slice(0, 4096), buffer.view().slice(0, 4096)));
}

TEST_F(Opencl, AKernelThatDoesNotCompileGivesTheCompilersWords) {
  EXPECT_THAT([&] { opencl::build(*listed, "kernel void k(global int* out) { *out = VALUE; }", "-DVALUE=nonesuch"); },
              Refuses<Error>("nonesuch"));
}

TEST_F(Opencl, AnErrorNamesTheOperationAndTheStatus) {
  EXPECT_THAT([] { opencl::check(CL_INVALID_VALUE, "clFoo"); },
              Refuses<DriverError>("clFoo failed: Invalid Value (-30)"));
}

}  // namespace
}  // namespace ferry::test
