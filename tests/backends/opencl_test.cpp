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
