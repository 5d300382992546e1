// Usage: cuda_copies SCENE [NUMBER...]
// Makes known copies for `ferry trace`. The tests know each site by its function.

#include <thread>

#include "cuda_rig.hpp"

namespace scenes {

void upload_pageable(std::size_t calls, std::size_t size) {
  auto const host = pattern(size, 1);
  auto* const remote = on_device(size);
  for (std::size_t i = 0; i < calls; ++i) ok(cudaMemcpy(remote, host.data(), size, cudaMemcpyHostToDevice));
}

void download_pageable(char const* remote) {
  Bytes host(MiB);
  for (std::size_t const size : {MiB, MiB, 100 * KiB}) ok(cudaMemcpy(host.data(), remote, size, cudaMemcpyDefault));
}

void upload_pinned(char* remote, std::size_t calls, std::size_t size, bool wait, std::size_t offset = 0) {
  auto* const host = pinned(size + offset) + offset;
  auto* const stream = new_stream();
  for (std::size_t i = 0; i < calls; ++i) {
    ok(cudaMemcpyAsync(remote, host, size, cudaMemcpyHostToDevice, stream));
    if (wait || i + 1 == calls) ok(cudaStreamSynchronize(stream));
  }
}

void copy_inside(char const* remote) { ok(cudaMemcpy(on_device(MiB), remote, MiB, cudaMemcpyDeviceToDevice)); }

void upload_shapes(char* remote) {
  ok(cudaMemcpy2D(remote, 64, pattern(KiB, 1).data(), 32, 16, 8, cudaMemcpyHostToDevice));
}

void launch_graph(char* remote) {
  auto* const host = pinned(5000);
  auto* const stream = new_stream();
  auto* const graph = captured(stream, [&] {
    ok(cudaMemcpyAsync(remote, host, 5000, cudaMemcpyHostToDevice, stream));
    // Long enough for Ferry to fetch records meanwhile.
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  });
  for (int i = 0; i < 4; ++i) ok(cudaGraphLaunch(graph, stream));
  ok(cudaStreamSynchronize(stream));
}

void make_no_copy(char* remote) {
  auto host = pattern(2 * KiB, 1);
  ok(cudaMemcpy(remote, host.data(), 0, cudaMemcpyHostToDevice));
  ok(cudaMemcpy2D(remote, 64, host.data(), 32, 0, 8, cudaMemcpyHostToDevice));
  ok(cudaMemcpy(host.data() + KiB, host.data(), KiB, cudaMemcpyHostToHost));
  ok(cudaMemcpy(host.data() + KiB, host.data(), KiB, cudaMemcpyDefault));
  ok(cudaMemcpyAsync(pinned(KiB), host.data(), KiB, cudaMemcpyDefault, nullptr));
  ok(cudaDeviceSynchronize());
  require(cudaMemcpy(nullptr, host.data(), KiB, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
}

void pin_again_and_again() {
  for (int i = 0; i < 20; ++i) {
    void* memory = nullptr;
    ok(cudaMallocHost(&memory, MiB));
    ok(cudaFreeHost(memory));
  }
}

void known(Numbers const& /*none*/) {
  auto* const remote = on_device(MiB);
  upload_pageable(3, 4 * MiB);
  download_pageable(remote);
  upload_pinned(remote, 5, 256 * KiB, false);
  copy_inside(remote);
  upload_shapes(remote);
  launch_graph(remote);
  make_no_copy(remote);
}

void habits(Numbers const& /*none*/) {
  auto* const remote = on_device(MiB);
  upload_pageable(8, 64 * MiB);
  upload_pinned(remote, 5000, KiB, true);
  upload_pinned(remote, 2, MiB, false, 4);
  pin_again_and_again();
}

/// CALLS SIZE [THREADS]
void upload(Numbers const& numbers) {
  std::vector<std::jthread> threads(numbers.size() > 2 ? numbers[2] : 1);
  for (auto& thread : threads) thread = std::jthread([&] { upload_pageable(numbers.at(0), numbers.at(1)); });
}

/// CALLS SIZE, from pinned memory.
/// Small copies are of pinned memory, and those that boost could take of pageable.
void timed(Numbers const& numbers) {
  auto const size = numbers.at(1);
  Bytes const pageable(size, 1);
  void const* const host = size < MiB ? static_cast<void*>(pinned(size)) : pageable.data();
  auto* const remote = on_device(size);
  auto* const stream = new_stream();
  say_time_of(numbers.at(0), [&] {
    ok(cudaMemcpyAsync(remote, host, size, cudaMemcpyHostToDevice, stream));
    ok(cudaStreamSynchronize(stream));
  });
}

/// The first copies are long past when it crashes, and the last is not.
void crash(Numbers const& numbers) {
  upload(numbers);
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  upload_pageable(1, 1);
  std::abort();
}

/// The context goes before its records have been read.
void reset(Numbers const& numbers) {
  upload(numbers);
  ok(cudaDeviceReset());
  upload(numbers);
}

}  // namespace scenes

int main(int argc, char** argv) {
  using namespace scenes;
  return play(
      argc, argv,
      {{"known", known}, {"habits", habits}, {"upload", upload}, {"time", timed}, {"crash", crash}, {"reset", reset}});
}
