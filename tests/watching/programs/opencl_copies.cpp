// Usage: opencl_copies SCENE [NUMBER...]
// Makes known copies for `ferry trace`. The tests know each site by its function.

#include <dlfcn.h>
#include <fstream>
#include <thread>
#include <unistd.h>

#include "opencl_rig.hpp"

namespace scenes {

void upload_pageable(Rig& rig, std::size_t calls, std::size_t size) {
  auto const host = pattern(size, 1);
  auto* const buffer = rig.buffer(size);
  for (std::size_t i = 0; i < calls; ++i) {
    ok(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, size, host.data(), 0, nullptr, nullptr));  // the upload
  }
}

void download_pageable(Rig& rig, cl_mem buffer) {
  Bytes host(MiB);
  for (std::size_t const size : {MiB, MiB, 100 * KiB}) {
    ok(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, size, host.data(), 0, nullptr, nullptr));
  }
}

void upload_pinned(Rig& rig, cl_mem buffer, std::size_t calls, std::size_t size, bool wait, std::size_t offset = 0) {
  auto* const host = static_cast<char*>(rig.pinned(size + offset)) + offset;
  for (std::size_t i = 0; i < calls; ++i) {
    ok(clEnqueueWriteBuffer(rig.queue, buffer, CL_FALSE, 0, size, host, 0, nullptr, nullptr));
    if (wait || i + 1 == calls) ok(clFinish(rig.queue));
  }
}

void copy_inside(Rig& rig, cl_mem source) {
  cl_event event = nullptr;
  ok(clEnqueueCopyBuffer(rig.queue, source, rig.buffer(MiB), 0, 0, MiB, 0, nullptr, &event));
  ok(clWaitForEvents(1, &event));
  ok(clReleaseEvent(event));
}

void create_filled(Rig& rig) {
  auto host = pattern(3000, 2);
  ok(clReleaseMemObject(clCreateBuffer(rig.context, CL_MEM_COPY_HOST_PTR, host.size(), host.data(), nullptr)));
}

void map_both_ways(Rig& rig, cl_mem buffer) {
  for (auto const& [flags, size] :
       std::map<cl_map_flags, std::size_t>{{CL_MAP_READ, 5000}, {CL_MAP_WRITE_INVALIDATE_REGION, 7000}}) {
    void* const host = clEnqueueMapBuffer(rig.queue, buffer, CL_TRUE, flags, 0, size, 0, nullptr, nullptr, nullptr);
    ok(clEnqueueUnmapMemObject(rig.queue, buffer, host, 0, nullptr, nullptr));
  }
}

void upload_shapes(Rig& rig, cl_mem buffer) {
  auto const host = pattern(64 * KiB, 3);
  std::array<std::size_t, 3> const origin{};
  std::array<std::size_t, 3> const region{16, 8, 1};
  ok(clEnqueueWriteBufferRect(rig.queue, buffer, CL_TRUE, origin.data(), origin.data(), region.data(), 64, 0, 32, 0,
                              host.data(), 0, nullptr, nullptr));

  cl_image_format const format{CL_RGBA, CL_FLOAT};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = shape.image_height = 16;
  auto* const image = clCreateImage(rig.context, CL_MEM_READ_WRITE, &format, &shape, nullptr, nullptr);
  ok(clEnqueueWriteImage(rig.queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, host.data(), 0, nullptr,
                         nullptr));
  ok(clReleaseMemObject(image));
}

void upload_shared(Rig& rig) {
  auto const host = pattern(900, 4);
  void* const shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, host.size(), 0);
  ok(clEnqueueSVMMemcpy(rig.queue, CL_TRUE, shared, host.data(), host.size(), 0, nullptr, nullptr));
  clSVMFree(rig.context, shared);
}

void migrate(Rig& rig) {
  std::array const buffers{rig.buffer(600), rig.buffer(50)};
  for (int const flags : {0, CL_MIGRATE_MEM_OBJECT_HOST, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED})
    ok(clEnqueueMigrateMemObjects(rig.queue, 2, buffers.data(), static_cast<cl_mem_migration_flags>(flags), 0, nullptr,
                                  nullptr));

  void* const shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 4096, 0);
  void const* start = shared;
  ok(clEnqueueSVMMigrateMem(rig.queue, 1, &start, nullptr, 0, 0, nullptr, nullptr));
  ok(clFinish(rig.queue));
  clSVMFree(rig.context, shared);
}

void pin_again_and_again(Rig& rig) {
  for (int i = 0; i < 20; ++i) {
    auto* const buffer = clCreateBuffer(rig.context, CL_MEM_ALLOC_HOST_PTR, MiB, nullptr, nullptr);
    ok(clReleaseMemObject(buffer));
  }
}

/// More sites than Ferry remembers the stacks of, which all make their calls from one depth.
template <std::size_t... Sizes>
void upload_in_turns(Rig& rig, std::index_sequence<Sizes...> /*sizes*/, std::size_t sites) {
  auto const host = pattern(KiB, 1);
  auto* const buffer = rig.buffer(KiB);
  std::array const calls{+[](cl_command_queue queue, cl_mem target, void const* source) {
    ok(clEnqueueWriteBuffer(queue, target, CL_TRUE, 0, Sizes + 1, source, 0, nullptr, nullptr));
  }...};
  for (std::size_t i = 0; i < 10 * sites; ++i) calls.at(i % sites)(rig.queue, buffer, host.data());
}

/// SITES, at most 12
void turns(Numbers const& numbers) {
  Rig rig;
  upload_in_turns(rig, std::make_index_sequence<12>(), numbers.at(0));
}

void known(Numbers const& /*none*/) {
  Rig rig;
  auto* const buffer = rig.buffer(MiB);
  upload_pageable(rig, 3, 4 * MiB);
  download_pageable(rig, buffer);
  upload_pinned(rig, buffer, 5, 256 * KiB, false);
  copy_inside(rig, buffer);
  create_filled(rig);
  map_both_ways(rig, buffer);
  upload_shapes(rig, buffer);
  upload_shared(rig);
  migrate(rig);
  // A call that fails is no copy.
  require(clEnqueueCopyBuffer(rig.queue, buffer, rig.buffer(1), 0, 0, MiB, 0, nullptr, nullptr) == CL_INVALID_VALUE);
}

void habits(Numbers const& /*none*/) {
  Rig rig;
  auto* const buffer = rig.buffer(MiB);
  upload_pageable(rig, 2, 4 * MiB);
  upload_pinned(rig, buffer, 500, KiB, true);
  upload_pinned(rig, buffer, 2, MiB, false, 4);
  pin_again_and_again(rig);
}

/// Ferry makes the queue profile, which must not show.
void profiling(Numbers const& /*none*/) {
  Rig rig;
  std::array<cl_queue_properties, 8> properties{};
  std::size_t size = 0;
  ok(clGetCommandQueueInfo(rig.queue, CL_QUEUE_PROPERTIES, sizeof properties[0], properties.data(), nullptr));
  say("flags", static_cast<long long>(properties[0]));
  say("list", clGetCommandQueueInfo(rig.queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof properties, properties.data(), &size));
  say("flags in it", static_cast<long long>(properties[1]));

  cl_event event = nullptr;
  cl_ulong time = 0;
  ok(clEnqueueWriteBuffer(rig.queue, rig.buffer(8), CL_TRUE, 0, sizeof time, &time, 0, nullptr, &event));
  say("time", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr));
  ok(clReleaseEvent(event));
}

/// CALLS SIZE [THREADS]
void upload(Numbers const& numbers) {
  std::vector<std::jthread> threads(numbers.size() > 2 ? numbers[2] : 1);
  require(best_device() != nullptr);
  for (auto& thread : threads) {
    thread = std::jthread([&] {
      Rig rig;
      upload_pageable(rig, numbers.at(0), numbers.at(1));
    });
  }
}

/// CALLS SIZE, from pinned memory.
void timed(Numbers const& numbers) {
  Rig rig;
  auto const size = numbers.at(1);
  auto const* const host = rig.pinned(size);
  auto* const buffer = rig.buffer(size);
  say_time_of(numbers.at(0),
              [&] { ok(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, size, host, 0, nullptr, nullptr)); });
}

/// As a loader without layers does, it loads the driver itself.
void past_the_loader(Numbers const& /*none*/) {
  std::string driver;
  std::ifstream("/etc/OpenCL/vendors/pocl.icd") >> driver;
  require(dlopen(driver.c_str(), RTLD_NOW) != nullptr);
}

void crash(Numbers const& numbers) {
  upload(numbers);
  std::abort();
}

void linger(Numbers const& numbers) {
  upload(numbers);
  say("ready", getpid());
  sleep(60);
}

}  // namespace scenes

int main(int argc, char** argv) {
  using namespace scenes;
  return play(argc, argv,
              {{"known", known},
               {"turns", turns},
               {"habits", habits},
               {"profiling", profiling},
               {"upload", upload},
               {"time", timed},
               {"idle", [](Numbers const& /*none*/) { Rig const rig; }},
               {"past-the-loader", past_the_loader},
               {"crash", crash},
               {"linger", linger}});
}
