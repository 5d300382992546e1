// Memory whose life or extent is not what its simplest call suggests.

#include "opencl_rig.hpp"

namespace scenes {

/// With a callback, the driver frees nothing.
void reuse_shared(Rig& rig) {
  auto const host = pattern(KiB, 1);
  void* shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, KiB, 0);
  auto const keep_in_pool = [](cl_command_queue, cl_uint, void**, void*) {};
  for (int i = 0; i < 5; ++i) {
    ok(clEnqueueSVMMemcpy(rig.queue, CL_TRUE, shared, host.data(), KiB, 0, nullptr, nullptr));
    ok(clEnqueueSVMFree(rig.queue, 1, &shared, keep_in_pool, nullptr, 0, nullptr, nullptr));
    ok(clFinish(rig.queue));
  }
  clSVMFree(rig.context, shared);
}

/// The mapped rows are far apart.
void upload_image_rows(Rig& rig) {
  cl_image_format const format{CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = shape.image_height = 1024;
  auto* const image = clCreateImage(rig.context, CL_MEM_ALLOC_HOST_PTR, &format, &shape, nullptr, nullptr);

  std::array<std::size_t, 3> const origin{};
  std::array<std::size_t, 3> const region{16, 8, 1};
  std::size_t pitch = 0;
  auto* const rows =
      static_cast<char*>(clEnqueueMapImage(rig.queue, image, CL_TRUE, CL_MAP_READ, origin.data(), region.data(), &pitch,
                                           nullptr, 0, nullptr, nullptr, nullptr));
  require(rows != nullptr);
  auto* const buffer = rig.buffer(64);
  for (std::size_t row = 0; row < region[1]; ++row)
    ok(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, 64, rows + row * pitch, 0, nullptr, nullptr));
  ok(clEnqueueUnmapMemObject(rig.queue, image, rows, 0, nullptr, nullptr));
  ok(clReleaseMemObject(image));
}

void known(Numbers const& /*none*/) {
  Rig rig;
  reuse_shared(rig);
  upload_image_rows(rig);
}

/// FREED: of 20 pinned buffers, each of which only a sub-buffer keeps alive.
void parts(Numbers const& numbers) {
  Rig const rig;
  cl_buffer_region const start{0, KiB};
  for (std::size_t i = 0; i < 20; ++i) {
    auto* const whole = clCreateBuffer(rig.context, CL_MEM_ALLOC_HOST_PTR, MiB, nullptr, nullptr);
    auto* const part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, nullptr);
    ok(clRetainMemObject(part));
    ok(clReleaseMemObject(whole));
    ok(clReleaseMemObject(part));
    if (i < numbers.at(0)) ok(clReleaseMemObject(part));
  }
}

}  // namespace scenes

int main(int argc, char** argv) {
  return scenes::play(argc, argv, {{"known", scenes::known}, {"parts", scenes::parts}});
}
