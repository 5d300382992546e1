// An OpenCL layer that injects one fault between a real program and a real runtime.
//
// OPENCL_LAYERS names this library, and FERRY_FAULT is KIND:N:
//   fail, hang, crash   at the Nth call
//   lose                the Nth call fails, and so does every later one
//   drop, short         the Nth copy or kernel does nothing, or the Nth copy leaves out its last byte
//   slow                each read and write takes N microseconds more
//   serial              calls take turns, for a runtime that is not safe with threads; N is not used
// When the fault strikes, the layer says so on standard error.

#define CL_TARGET_OPENCL_VERSION 120

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>

#include <CL/cl_layer.h>

namespace {

using namespace std::literals;
using Table = cl_icd_dispatch;
Table real;
Table layered;

struct Fault {
  std::string kind;
  long number = 0;
  std::atomic<long> seen = 0;
  std::mutex turn;

  bool strikes(char const* wanted, char const* call) {
    if (kind != wanted) return false;
    auto const count = ++seen;
    if (count == number) std::fprintf(stderr, "fault: %s in %s\n", wanted, call);
    return count == number || (kind == "lose" && count > number);
  }
};

// Never destroyed, since calls come from other objects' destructors.
Fault& fault = *new Fault;

/// `size_at` is the place of a copy's size among the arguments.
template <auto member, int size_at, typename Return, typename... Arguments>
Return call(char const* name, bool moves_data, Arguments... given) {
  std::tuple arguments(given...);
  auto const last = std::get<sizeof...(Arguments) - 1>(arguments);
  if (fault.strikes("crash", name)) __builtin_trap();
  if (fault.strikes("hang", name)) std::this_thread::sleep_for(std::chrono::minutes(5));
  if (fault.strikes("fail", name) || fault.strikes("lose", name)) {
    // A real runtime has ended the work for which it reports an error, and a lost device holds nothing back.
    if (name == "clFinish"sv || (name == "clSetUserEventStatus"sv && fault.kind == "lose")) {
      std::apply(real.*member, arguments);
    }
    if constexpr (std::is_pointer_v<Return>) {
      if (last != nullptr) *last = CL_OUT_OF_RESOURCES;
      return nullptr;
    } else {
      return CL_OUT_OF_RESOURCES;
    }
  }
  if constexpr (std::is_same_v<decltype(last), cl_event* const>) {
    if constexpr (std::is_same_v<std::tuple_element_t<0, decltype(arguments)>, cl_command_queue>) {
      if (moves_data && fault.strikes("drop", name))
        return real.clEnqueueMarkerWithWaitList(std::get<0>(arguments), 0, nullptr, last);
    }
  }
  if constexpr (size_at != 0) {
    if (fault.kind == "slow") std::this_thread::sleep_for(std::chrono::microseconds(fault.number));
    if (std::get<size_at>(arguments) > 1 && fault.strikes("short", name)) --std::get<size_at>(arguments);
  }
  std::unique_lock turn(fault.turn, std::defer_lock);
  if (fault.kind == "serial") turn.lock();
  return std::apply(real.*member, arguments);
}

template <auto member, int size_at, typename Return, typename... Arguments>
void wrap(Return (*Table::* /*signature*/)(Arguments...), char const* name, bool moves_data) {
  static char const* const own_name = name;
  static bool const moves = moves_data;
  layered.*member = [](Arguments... arguments) { return call<member, size_at, Return>(own_name, moves, arguments...); };
}

#define WRAP(name, moves_data, size_at) wrap<&Table::name, size_at>(&Table::name, #name, moves_data)
#define CALL(name) WRAP(name, false, 0)

void wrap_calls() {
  CALL(clGetPlatformInfo), CALL(clGetDeviceIDs), CALL(clGetDeviceInfo), CALL(clCreateContext);
  CALL(clCreateCommandQueue), CALL(clGetCommandQueueInfo), CALL(clCreateBuffer), CALL(clCreateSubBuffer);
  CALL(clCreateImage), CALL(clGetMemObjectInfo), CALL(clCreateProgramWithSource), CALL(clBuildProgram);
  CALL(clCreateKernel), CALL(clSetKernelArg), CALL(clGetKernelWorkGroupInfo), CALL(clWaitForEvents);
  CALL(clGetEventInfo), CALL(clCreateUserEvent), CALL(clSetUserEventStatus), CALL(clGetEventProfilingInfo);
  CALL(clFlush), CALL(clFinish), CALL(clEnqueueMapBuffer), CALL(clEnqueueUnmapMemObject), CALL(clEnqueueFillBuffer);
  CALL(clEnqueueMarkerWithWaitList), CALL(clEnqueueBarrierWithWaitList);
  WRAP(clEnqueueReadBuffer, true, 4), WRAP(clEnqueueWriteBuffer, true, 4), WRAP(clEnqueueCopyBuffer, true, 5);
  WRAP(clEnqueueReadBufferRect, true, 0), WRAP(clEnqueueWriteBufferRect, true, 0);
  WRAP(clEnqueueCopyBufferRect, true, 0), WRAP(clEnqueueNDRangeKernel, true, 0);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info name, std::size_t room, void* value, std::size_t* size) {
  cl_layer_api_version const version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && room < sizeof version)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (size != nullptr) *size = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, Table const* target, cl_uint* own_entries, Table const** own) {
  *own_entries = std::min<cl_uint>(entries, sizeof(Table) / sizeof(void*));
  std::memcpy(&real, target, *own_entries * sizeof(void*));
  layered = real;
  *own = &layered;
  if (auto const* const text = std::getenv("FERRY_FAULT"); text != nullptr && std::strchr(text, ':') != nullptr) {
    fault.kind.assign(text, std::strchr(text, ':'));
    fault.number = std::strtol(std::strchr(text, ':') + 1, nullptr, 10);
    wrap_calls();
  }
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
