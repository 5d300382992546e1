// Usage: opencl_contract SCENE
// Checks what OpenCL promises of large reads and writes, for `ferry boost`, and prints what the driver may choose.

#include <atomic>
#include <thread>

#include "opencl_rig.hpp"

namespace scenes {
namespace {

constexpr std::size_t large = 5 * MiB + 13;

cl_int write(Rig const& rig, cl_mem buffer, Bytes const& host, std::size_t offset = 0, cl_event* event = nullptr) {
  return clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, offset, host.size(), host.data(), 0, nullptr, event);
}

cl_int read(Rig const& rig, cl_mem buffer, Bytes& host, std::size_t offset = 0) {
  return clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, offset, host.size(), host.data(), 0, nullptr, nullptr);
}

void fill(Rig const& rig, cl_mem buffer, unsigned char value, std::size_t size, cl_event after = nullptr) {
  ok(clEnqueueFillBuffer(rig.queue, buffer, &value, 1, 0, size, after != nullptr ? 1 : 0,
                         after != nullptr ? &after : nullptr, nullptr));
}

/// An event that another thread ends a moment later.
class Later {
 public:
  explicit Later(
      Rig const& rig, std::function<void()> const& before_it = [] {})
      : event(clCreateUserEvent(rig.context, nullptr)), thread_([this, before_it] {
          std::this_thread::sleep_for(std::chrono::milliseconds(100));
          before_it();
          ok(clSetUserEventStatus(event, CL_COMPLETE));
        }) {}
  Later(Later const&) = delete;
  ~Later() {
    thread_.join();
    clReleaseEvent(event);
  }

  cl_event event;

 private:
  std::thread thread_;
};

/// The largest is more than Transfer stages at once.
void data(Numbers const& /*none*/) {
  Rig rig;
  for (std::size_t const size : {2 * MiB, large, 40 * MiB + 1}) {
    auto* const buffer = rig.buffer(size + 10);
    fill(rig, buffer, 7, size + 10);
    auto const sent = pattern(size, size);
    ok(write(rig, buffer, sent, 3));

    Bytes expected(size + 10, 7);
    std::ranges::copy(sent, expected.begin() + 3);
    require(rig.contents(buffer, size + 10) == expected);
    Bytes back(size);
    ok(read(rig, buffer, back, 3));
    require(back == sent);
  }
}

/// Behind enough work that a copy which didn't wait for it would be early.
void order(Numbers const& /*none*/) {
  Rig rig;
  auto* const buffer = rig.buffer(large);
  auto* const other = clCreateCommandQueueWithProperties(rig.context, rig.device, nullptr, nullptr);
  for (auto* const queue : {rig.queue, other}) {
    unsigned char const last = queue == other ? 90 : 100;
    for (unsigned char value = 1; value <= last; ++value)
      ok(clEnqueueFillBuffer(queue, buffer, &value, 1, 0, large, 0, nullptr, nullptr));
    cl_event filled = nullptr;
    ok(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &filled));
    ok(clFlush(queue));

    Bytes host(large);
    ok(queue == other ? clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, large, host.data(), 1, &filled, nullptr)
                      : read(rig, buffer, host));
    require(host == Bytes(large, last));
    ok(clReleaseEvent(filled));
  }
  ok(clReleaseCommandQueue(other));
}

/// Copies behind a user event, which are left to the driver.
void gated(Numbers const& /*none*/) {
  Rig rig;
  auto* const buffer = rig.buffer(large);
  Bytes host(large);
  {
    Later const later(rig);
    fill(rig, buffer, 5, large, later.event);
    ok(read(rig, buffer, host));
    require(host == Bytes(large, 5));
  }
  // The source is read only once the wait list has ended.
  Later const later(rig, [&] { std::ranges::fill(host, 6); });
  ok(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, large, host.data(), 1, &later.event, nullptr));
  say("written last", rig.contents(buffer, large) == Bytes(large, 6) ? 1 : 0);
}

void events(Numbers const& /*none*/) {
  Rig rig;
  cl_event event = nullptr;
  ok(write(rig, rig.buffer(large), pattern(large, 1), 0, &event));
  ok(clWaitForEvents(1, &event));
  cl_command_type type = 0;
  cl_command_queue queue = nullptr;
  ok(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr));
  ok(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(void*), &queue, nullptr));
  require(type == CL_COMMAND_WRITE_BUFFER && queue == rig.queue);
  ok(clReleaseEvent(event));
}

void errors(Numbers const& /*none*/) {
  Rig rig;
  Rig other;
  auto host = pattern(large, 1);
  auto* const buffer = rig.buffer(large);
  fill(rig, buffer, 7, large);
  cl_event untouched = nullptr;
  say("past the end", write(rig, buffer, host, 1, &untouched));
  say("no buffer", write(rig, nullptr, host));
  say("another context", write(rig, other.buffer(large), host));
  say("host may not write", write(rig, rig.buffer(large, CL_MEM_HOST_READ_ONLY), host, 0, &untouched));
  say("host may not read", read(rig, rig.buffer(large, CL_MEM_HOST_WRITE_ONLY), host));
  say("no memory", clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, large, nullptr, 0, nullptr, nullptr));
  say("no list", clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, large, host.data(), 1, nullptr, nullptr));
  require(untouched == nullptr && host == pattern(large, 1));
  require(rig.contents(buffer, large) == Bytes(large, 7));
}

/// None of these may be taken over.
void doubts(Numbers const& /*none*/) {
  auto const host = pattern(large, 1);
  Rig rig;
  auto* const buffer = rig.buffer(large);
  ok(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, large, rig.pinned(large), 0, nullptr, nullptr));
  ok(write(rig, buffer, pattern(MiB, 1)));
  ok(write(rig, rig.buffer(large, CL_MEM_ALLOC_HOST_PTR), host));

  // If this call blocked, it would never return.
  auto* const gate = clCreateUserEvent(rig.context, nullptr);
  ok(clEnqueueWriteBuffer(rig.queue, buffer, CL_FALSE, 0, large, host.data(), 1, &gate, nullptr));
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clFinish(rig.queue));
  ok(clReleaseEvent(gate));

  Rig unordered(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  ok(write(unordered, unordered.buffer(large), host));

  Rig timing(CL_QUEUE_PROFILING_ENABLE);
  cl_event event = nullptr;
  ok(write(timing, timing.buffer(large), host, 0, &event));
  ok(clReleaseEvent(event));
}

/// In one queue, another thread sees a write whole or not at all.
void threads(Numbers const& /*none*/) {
  Rig rig;
  auto* const buffer = rig.buffer(large);
  fill(rig, buffer, 0, large);
  std::atomic<bool> done = false;
  std::jthread const reader([&] {
    std::array<std::size_t, 3> const origin{};
    std::array<std::size_t, 3> const both_ends{1, 2, 1};
    for (std::array<unsigned char, 2> ends{}; !done; std::this_thread::sleep_for(std::chrono::microseconds(500))) {
      ok(clEnqueueReadBufferRect(rig.queue, buffer, CL_TRUE, origin.data(), origin.data(), both_ends.data(),
                                 large - MiB * 3, 0, 1, 0, ends.data(), 0, nullptr, nullptr));
      require(ends[0] == ends[1]);
    }
  });
  for (unsigned char value = 1; value < 100; ++value) ok(write(rig, buffer, Bytes(large, value)));
  done = true;
}

/// Ferry must let go of a context when the program does.
void contexts(Numbers const& /*none*/) {
  static std::atomic<int> destroyed = 0;
  for (int i = 0; i < 3; ++i) {
    Rig rig;
    ok(clSetContextDestructorCallback(
        rig.context, [](cl_context /*context*/, void* /*data*/) { ++destroyed; }, nullptr));
    ok(write(rig, rig.buffer(large), pattern(large, 1)));
  }
  for (int tries = 0; destroyed != 3 && tries < 500; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  say("destroyed", destroyed);
}

}  // namespace
}  // namespace scenes

int main(int argc, char** argv) {
  using namespace scenes;
  return play(argc, argv,
              {{"data", data},
               {"order", order},
               {"gated", gated},
               {"events", events},
               {"errors", errors},
               {"doubts", doubts},
               {"threads", threads},
               {"contexts", contexts}});
}
