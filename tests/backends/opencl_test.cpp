#include <thread>

#include <ferry/opencl.hpp>
#include <ferry/transfer.hpp>

#include "backends/opencl/addresses.hpp"
#include "support/every_device.hpp"
#include "support/folder.hpp"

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

TEST_F(Opencl, NoKernelGoesAgainstABuffersFlags) {
  std::vector<char> data(4096, 5);
  std::vector<Piece> pieces(100);
  for (std::uint64_t i = 0; i < pieces.size(); ++i) pieces[i] = {i * 16, i * 16, 8};
  auto const device = opencl::device(native);
  auto const queue = opencl::adopt(*device, native);
  Transfer transfer(device);
  auto const is_packed = [&](cl_mem_flags flags) {
    compute::buffer const buffer(context, data.size(), flags);
    auto const up = transfer.copy(*queue, host_view(data), opencl::view(buffer), pieces);
    auto const down = transfer.copy(*queue, opencl::view(buffer), host_view(data), pieces);
    queue->finish();
    return std::pair(up == Route::packed, down == Route::packed);
  };
  EXPECT_THAT(is_packed(CL_MEM_READ_ONLY), Pair(false, true));
  EXPECT_THAT(is_packed(CL_MEM_WRITE_ONLY), Pair(true, false));
  EXPECT_THAT(data, Each(5));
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

TEST_F(Opencl, AFileOfKernelsThatDoesNotCompileNamesItsOwnLine) {
  KernelFile const file{"mine.cl", "\nKERNEL void k(VIEW(out)) { *AT(out) = nonesuch; }", nullptr};
  EXPECT_THAT([&] { std::ignore = listed->load(file, "k"); }, Refuses<Error>("mine.cl:2"));
}

TEST_F(Opencl, AFileOfKernelsMayComeFromWindows) {
  KernelFile const file{
      "mine.cl", "\xEF\xBB\xBF#define ONE \\\r\n 1\r\nKERNEL void k(VIEW(out)) { *AT(out) = ONE; }\r\n", nullptr};
  EXPECT_GT(listed->load(file, "k").max_block(), 0);
}

TEST_F(Opencl, OneCommandIsTimedByItsOwnEvent) {
  auto const queue = listed->make_queue(Timing::on);
  auto const buffer = listed->allocate(MemoryKind::device, 4096);
  auto const timer = queue->time_commands();
  // Two markers would have this pause between them.
  auto const start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  queue->fill(buffer.view(), {});
  timer->stop();
  queue->finish();
  EXPECT_LT(timer->elapsed(), std::chrono::steady_clock::now() - start - std::chrono::milliseconds(50));
}

TEST_F(Opencl, AnErrorNamesTheOperationAndTheStatus) {
  EXPECT_THAT([] { opencl::check(CL_INVALID_VALUE, "clFoo"); },
              Refuses<DriverError>("clFoo failed: Invalid Value (-30)"));
  EXPECT_THAT([] { opencl::check(CL_OUT_OF_HOST_MEMORY, "clFoo"); }, Refuses<OutOfMemory>("no memory from the host"));
}

class Addresses : public Test {
 protected:
  static constexpr unsigned amd = 0x1002;

  void plug(std::string const& pci, std::string const& vendor = "0x1002", std::string const& type = "0x120000") const {
    root.write("sys/bus/pci/devices/" + pci + "/vendor", vendor + '\n');
    root.write("sys/bus/pci/devices/" + pci + "/class", type + '\n');
  }
  void add_node(int number, unsigned domain, unsigned location) const {
    root.write(fmt::format("sys/class/kfd/kfd/topology/nodes/{}/properties", number),
               fmt::format("simd_count 1216\nlocation_id {}\ndomain {}\n", location, domain));
  }
  static opencl::AddressHint at(unsigned location) { return {.vendor = amd, .location = location}; }
  [[nodiscard]] std::vector<std::string> of(std::vector<opencl::AddressHint> const& hints, bool in_order = true) const {
    return opencl::find_addresses(hints, in_order, root.path);
  }

  Folder root;
};

TEST_F(Addresses, AmdsDomainIsTheOneThatHasItsGpuThere) {
  plug("0000:c1:00.0", "0x15b3", "0x020700");
  plug("0002:c1:00.0");
  plug("0000:03:00.0");
  EXPECT_THAT(of({at(0xc100), at(0x0300), at(0x0400)}), ElementsAre("0002:c1:00.0", "0000:03:00.0", ""));
}

TEST_F(Addresses, GpusThatDifferOnlyInTheirDomainFollowTheKernelsOrder) {
  for (auto const* pci : {"0001:00:00.0", "0002:00:00.0", "000a:00:00.0"}) plug(pci);
  root.write("sys/class/kfd/kfd/topology/nodes/0/properties", "simd_count 0\nlocation_id 0\ndomain 0\n");
  add_node(2, 10, 0);
  add_node(9, 2, 0);
  add_node(10, 1, 0);
  EXPECT_THAT(of({at(0), at(0), at(0)}), ElementsAre("000a:00:00.0", "0002:00:00.0", "0001:00:00.0"));
  EXPECT_THAT(of({at(0), at(0)}), ElementsAre("", "")) << "one is hidden, and it may be any";
  EXPECT_THAT(of({at(0), at(0), at(0)}, false), ElementsAre("", "", ""));
}

TEST_F(Addresses, AGpuWithoutAnyIsItsVendorsOnlyOne) {
  plug("0000:03:00.0", "0x1002", "0x030000");
  plug("0000:03:00.1", "0x1002", "0x040300");
  plug("0000:00:02.0", "0x8086", "0x030000");
  EXPECT_THAT(of({{.vendor = amd}}), ElementsAre("0000:03:00.0"));
  EXPECT_THAT(of({{.vendor = amd}, {.vendor = amd}}), ElementsAre("", ""));
  plug("0000:04:00.0");
  EXPECT_THAT(of({{.vendor = amd}}), ElementsAre(""));
}

}  // namespace
}  // namespace ferry::test
