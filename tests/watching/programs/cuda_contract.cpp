// Usage: cuda_contract SCENE
// Checks what CUDA promises of large pageable copies, for `ferry boost`, and prints what the driver may choose.

#include <dlfcn.h>
#include <filesystem>
#include <semaphore>
#include <thread>

#include "cuda_rig.hpp"

namespace scenes {
namespace {

constexpr std::size_t large = 5 * MiB + 13;
constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;

/// Through pinned memory, which `ferry boost` leaves to the driver.
Bytes contents(char const* remote, std::size_t size) {
  auto* const host = pinned(size);
  ok(cudaDeviceSynchronize());
  ok(cudaMemcpy(host, remote, size, down));
  return {host, host + size};
}

void delay(cudaStream_t stream) {
  ok(cudaLaunchHostFunc(
      stream, [](void* /*data*/) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); }, nullptr));
}

/// The largest is more than Transfer stages at once.
void data(Numbers const& /*none*/) {
  auto* const stream = new_stream();
  for (std::size_t const size : {2 * MiB, large, 100 * MiB + 1}) {
    auto* const remote = on_device(size + 10);
    ok(cudaMemset(remote, 7, size + 10));
    auto sent = pattern(size, size);
    ok(cudaMemcpy(remote + 3, sent.data(), size, up));

    Bytes expected(size + 10, 7);
    std::ranges::copy(sent, expected.begin() + 3);
    require(contents(remote, size + 10) == expected);
    // With pageable memory, programs count on the data being there when the call returns.
    Bytes back(size);
    ok(cudaMemcpyAsync(back.data(), remote + 3, size, cudaMemcpyDefault, stream));
    require(back == sent);
  }
}

void order(Numbers const& /*none*/) {
  auto* const remote = on_device(large);
  Bytes host(large);
  // On the stream itself, and on the default stream.
  for (auto* const stream : {new_stream(), cudaStream_t{}}) {
    ok(cudaMemsetAsync(remote, 1, large, stream));
    delay(stream);
    ok(cudaMemsetAsync(remote, 5, large, stream));
    ok(stream != nullptr ? cudaMemcpyAsync(host.data(), remote, large, down, stream)
                         : cudaMemcpy(host.data(), remote, large, down));
    ok(cudaStreamSynchronize(stream));
    require(host == Bytes(large, 5));

    delay(stream);
    ok(cudaMemsetAsync(remote, 1, large, stream));
    ok(cudaMemcpyAsync(remote, pattern(large, 2).data(), large, up, stream));
    require(contents(remote, large) == pattern(large, 2));
  }

  // The legacy default stream waits for a blocking stream, and one for each thread doesn't.
  auto* const other = new_stream(cudaStreamDefault);
  delay(other);
  ok(cudaMemcpy(host.data(), remote, large, down));
  say("the other stream", cudaStreamQuery(other));
}

void errors(Numbers const& /*none*/) {
  auto host = pattern(large, 1);
  auto* const remote = on_device(large);
  ok(cudaMemset(remote, 7, large));
  auto const tell = [](char const* what, cudaError_t status) {
    say(what, status);
    say("  and then", cudaGetLastError());
  };
  tell("past the end", cudaMemcpy(remote + 4 * MiB, host.data(), large, up));
  tell("no target", cudaMemcpy(nullptr, host.data(), large, up));
  tell("no source", cudaMemcpy(remote, nullptr, large, up));
  tell("no such kind", cudaMemcpy(remote, host.data(), large, static_cast<cudaMemcpyKind>(7)));
  require(contents(remote, large) == Bytes(large, 7));

  // A copy that works leaves an earlier error for the program to find.
  require(cudaSetDevice(-1) != cudaSuccess);
  tell("after an error", cudaMemcpy(remote, host.data(), large, up));
}

/// None of these may be taken over.
void doubts(Numbers const& /*none*/) {
  auto host = pattern(large, 1);
  auto* const remote = on_device(large);
  auto* const stream = new_stream();
  ok(cudaMemcpy(remote, host.data(), MiB, up));
  ok(cudaMemcpy(remote, pinned(large), large, up));
  ok(cudaMemcpy(remote, on_device(large), large, cudaMemcpyDefault));

  // A graph reads the memory when it is launched.
  auto* const graph = captured(stream, [&] { ok(cudaMemcpyAsync(remote, host.data(), large, up, stream)); });
  std::ranges::fill(host, 9);
  ok(cudaGraphLaunch(graph, stream));
  require(contents(remote, large) == host);
}

/// A copy on another stream must not spoil a capture.
void beside_capture(Numbers const& /*none*/) {
  auto const host = pattern(large, 1);
  auto* const remote = on_device(large);
  auto* const filled = on_device(KiB);
  auto* const stream = new_stream();
  auto* const other = new_stream();
  auto* const graph = captured(stream, [&] {
    ok(cudaMemsetAsync(filled, 3, KiB, stream));
    say("beside a capture", cudaMemcpyAsync(remote, host.data(), large, up, other));
  });
  ok(cudaGraphLaunch(graph, stream));
  require(contents(filled, KiB) == Bytes(KiB, 3) && contents(remote, large) == host);
}

void there_and_back(std::size_t seed) {
  auto const sent = pattern(large, seed);
  Bytes back(large);
  auto* const remote = on_device(large);
  ok(cudaMemcpy(remote, sent.data(), large, up));
  ok(cudaMemcpy(back.data(), remote, large, down));
  require(back == sent);
}

void threads(Numbers const& /*none*/) {
  std::vector<std::jthread> all;
  for (std::size_t seed = 0; seed < 8; ++seed) all.emplace_back(there_and_back, seed);
}

/// Holds a stream until it is opened, as a kernel does that waits for the host. Where that would be a hang, it fails.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) {
    auto const wait = [](void* self) {
      require(static_cast<Gate*>(self)->opened_.try_acquire_for(std::chrono::seconds(20)));
    };
    ok(cudaLaunchHostFunc(stream, wait, this));
  }

  void open() {
    opened_.release();
    ok(cudaDeviceSynchronize());
  }

 private:
  std::binary_semaphore opened_{0};
};

void held(Numbers const& /*none*/) {
  auto host = pattern(512 * MiB, 1);
  auto* const remote = on_device(host.size());
  auto* const elsewhere = on_device(large);
  auto* const stream = new_stream();
  auto* const other = new_stream();

  Gate before_any_copy(stream);
  ok(cudaMemcpyAsync(elsewhere, host.data(), large, up, other));
  ok(cudaMemcpyAsync(host.data(), elsewhere, large, down, other));
  ok(cudaMemcpyAsync(remote, host.data(), 2 * MiB, up, stream));
  before_any_copy.open();

  std::jthread const loader([&] { ok(cudaMemcpyAsync(remote, host.data(), host.size(), up, stream)); });
  std::this_thread::sleep_for(std::chrono::milliseconds(4));
  Gate during_a_copy(stream);
  ok(cudaMemcpyAsync(elsewhere, host.data(), large, up, other));
  ok(cudaStreamSynchronize(other));
  during_a_copy.open();
}

/// Another thread fills the memory in the same stream, and frees other memory, which waits for every stream.
void whole(Numbers const& /*none*/) {
  Bytes host(128 * MiB);
  auto* const remote = on_device(host.size());
  ok(cudaMemset(remote, 0, host.size()));
  std::jthread const other([&](std::stop_token const& end) {
    for (int value = 1; !end.stop_requested(); ++value) {
      ok(cudaMemsetAsync(remote, value, host.size(), nullptr));
      if (value % 4 == 0) ok(cudaFree(on_device(MiB)));
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  });
  for (int round = 0; round < 8; ++round) {
    ok(cudaMemcpy(remote, host.data(), host.size(), up));
    ok(cudaMemcpy(host.data(), remote, host.size(), down));
    require(std::ranges::adjacent_find(host, std::not_equal_to()) == host.end());
  }
}

void memory(Numbers const& /*none*/) {
  Bytes host(256 * MiB);
  auto* const remote = on_device(host.size());
  auto const free_bytes = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    ok(cudaMemGetInfo(&free, &total));
    return free;
  };
  auto const before = free_bytes();
  ok(cudaMemcpy(remote, host.data(), host.size(), up));
  ok(cudaMemcpy(host.data(), remote, host.size(), down));
  say("the stream after a download", cudaStreamQuery(nullptr));
  // The pages of the GPU's own tables.
  require(free_bytes() + 2 * MiB >= before);
}

void reset(Numbers const& /*none*/) {
  there_and_back(1);
  ok(cudaDeviceReset());
  there_and_back(2);
}

template <typename Function>
Function* from_plugin(char const* name) {
  auto const path = std::filesystem::canonical("/proc/self/exe").replace_filename("cuda_plugin.so");
  void* const library = dlopen(path.c_str(), RTLD_NOW);
  require(library != nullptr);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

void driver(Numbers const& /*none*/) {
  auto const sent = pattern(large, 1);
  Bytes back(large);
  auto* const copy = from_plugin<bool(void const*, void*, void*, std::size_t)>("there_and_back");
  require(copy(sent.data(), on_device(large), back.data(), large) && back == sent);
}

/// As PyTorch's expandable segments are.
void mapped(Numbers const& /*none*/) {
  ok(cudaFree(nullptr));
  auto* const remote = from_plugin<char*(std::size_t, std::size_t)>("map_in_parts")(2 * MiB, 4);
  require(remote != nullptr);
  auto const sent = pattern(large, 1);
  Bytes back(large);
  ok(cudaMemcpy(remote + 5, sent.data(), large, up));
  say("past what is mapped", cudaMemcpy(remote + 4 * MiB, back.data(), large, up));
  ok(cudaMemcpy(back.data(), remote + 5, large, down));
  require(back == sent);
}

/// It needs no GPU: without one, it says the runtime's error.
void start(Numbers const& /*none*/) { say("the first call", cudaFree(nullptr)); }

}  // namespace
}  // namespace scenes

int main(int argc, char** argv) {
  using namespace scenes;
  return play(argc, argv,
              {{"data", data},
               {"order", order},
               {"errors", errors},
               {"doubts", doubts},
               {"beside-capture", beside_capture},
               {"threads", threads},
               {"held", held},
               {"whole", whole},
               {"memory", memory},
               {"reset", reset},
               {"driver", driver},
               {"mapped", mapped},
               {"start", start}});
}
