// Preloaded, this injects a Fault between a real program and a real OpenCL runtime.
// It is not an OpenCL layer, because the CUDA Toolkit's loader has none.

#define CL_TARGET_OPENCL_VERSION 120

#include <array>
#include <chrono>
#include <dlfcn.h>
#include <mutex>
#include <thread>
#include <tuple>

#include <CL/cl.h>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>

#include "fault.hpp"
#include "radeon.hpp"
#include "spoiling.hpp"

namespace ferry::test {
namespace {

// Never destroyed, since calls come from other objects' destructors.
Fault& fault = *new Fault("FERRY_FAULT");
Fault& later_fault = *new Fault("FERRY_LATER_FAULT");
std::mutex& turns = *new std::mutex;

struct Traits {
  bool moves_data = false;
  std::size_t size_at = 0;  ///< the place of a copy's size among the arguments, where it has one
  bool describes_device = false;
  bool launches = false;
  bool sets_argument = false;
  bool crosses_link = false;
};

constexpr Traits other{};
constexpr Traits describes_device{.describes_device = true};
constexpr Traits moves_data{.moves_data = true};
constexpr Traits launches{.moves_data = true, .launches = true};
constexpr Traits sets_argument{.sets_argument = true};
constexpr Traits host_copy{.moves_data = true, .size_at = 4, .crosses_link = true};
constexpr Traits device_copy{.moves_data = true, .size_at = 5};

template <typename Function>
Function* loaders_own(char const* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// A call that makes something gives its status through its last argument.
template <typename Return, typename Last>
Return refuse(Last last, cl_int status) {
  if constexpr (std::is_pointer_v<Return>) {
    if (last != nullptr) *last = status;
    return nullptr;
  } else {
    return status;
  }
}

cl_int enqueue_nothing(cl_command_queue queue, cl_event* event) {
  return loaders_own<decltype(clEnqueueMarkerWithWaitList)>("clEnqueueMarkerWithWaitList")(queue, 0, nullptr, event);
}

/// It blocks, so that the host's side can be changed before an upload and put back, or changed after a download.
template <typename Copy, typename Host>
cl_int copy_with_flipped_bit(Copy* real, cl_command_queue queue, cl_mem buffer, cl_bool /*blocking*/,
                             std::size_t offset, std::size_t size, Host* host, cl_uint count, cl_event const* events,
                             cl_event* event) {
  auto& byte = static_cast<unsigned char*>(const_cast<void*>(host))[size / 2];
  loaders_own<decltype(clFinish)>("clFinish")(queue);
  if constexpr (std::is_const_v<Host>) byte ^= 1U;
  auto const status = real(queue, buffer, CL_TRUE, offset, size, host, count, events, event);
  byte ^= 1U;
  return status;
}

std::string name_of(cl_kernel kernel) {
  std::array<char, 100> name{};
  loaders_own<decltype(clGetKernelInfo)>("clGetKernelInfo")(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(),
                                                            nullptr);
  return name.data();
}

template <Traits traits, typename Return, typename... Arguments>
Return intercept(std::string_view name, Return (*real)(Arguments...), Arguments... given) {
  std::tuple arguments(given...);
  auto const last = std::get<sizeof...(Arguments) - 1>(arguments);

  for (auto* const each : {&fault, &later_fault}) {
    if (each->strikes("crash", name)) __builtin_trap();
    if (each->strikes("hang", name)) std::this_thread::sleep_for(std::chrono::minutes(5));
    if (each->strikes("freeze", name)) std::this_thread::sleep_for(std::chrono::seconds(2));
  }

  bool const lost = fault.strikes("lose", name);
  if (lost || fault.strikes("fail", name)) {
    // A real runtime has ended the work for which it reports an error, and a lost device holds nothing back.
    if (name == "clFinish" || (lost && name == "clSetUserEventStatus")) std::apply(real, arguments);
    return refuse<Return>(last, CL_OUT_OF_RESOURCES);
  }
  if (fault.strikes("starve", name)) return refuse<Return>(last, CL_OUT_OF_HOST_MEMORY);

  if constexpr (traits.describes_device) {
    if (fault.strikes("radeon", name)) return describe_as_radeon(real, given...);
  }

  if constexpr (traits.moves_data) {
    if (fault.strikes("drop", name)) return enqueue_nothing(std::get<0>(arguments), last);
  }
  if constexpr (traits.size_at != 0) {
    auto& size = std::get<traits.size_at>(arguments);
    if (size > 1 && fault.strikes("short", name)) --size;
    if (fault.strikes("slow", name)) std::this_thread::sleep_for(std::chrono::microseconds(1));
  }

  if constexpr (traits.crosses_link) {
    if (fault.strikes("flip", name)) return copy_with_flipped_bit(real, given...);
  }

  [[maybe_unused]] std::size_t smaller = 0;
  if constexpr (traits.launches) {
    auto& [queue, kernel, dimensions, offset, threads, block, count, events, event] = arguments;
    if (fault.strikes("fewer", name_of(kernel))) {
      smaller = *threads - *block;
      threads = &smaller;
    }
  }
  if constexpr (traits.sets_argument) {
    auto& [kernel, index, size, value] = arguments;
    if (fault.is("skew") || fault.is("stick")) note_argument(kernel, index, size, value);
    if (fault.strikes("less", name_of(kernel) + '.' + std::to_string(index))) {
      smaller = *static_cast<std::size_t const*>(value) - 1;
      value = &smaller;
    }
  }

  if constexpr (traits.launches) {
    auto const& [queue, kernel] = std::tie(std::get<0>(arguments), std::get<1>(arguments));
    bool const skews = fault.strikes("skew", name_of(kernel));
    if (skews || fault.strikes("stick", name_of(kernel))) {
      auto const status = std::apply(real, arguments);
      (skews ? skew_answers : stick_bit)(queue, kernel);
      return status;
    }
  }

  std::unique_lock turn(turns, std::defer_lock);
  if (fault.strikes("serial", name)) turn.lock();
  return std::apply(real, arguments);
}

template <typename Function>
struct Signature;

template <typename Result, typename... Parameters>
struct Signature<Result(Parameters...)> {
  using Return = Result;
  template <std::size_t index>
  using Parameter = std::tuple_element_t<index, std::tuple<Parameters...>>;
};

}  // namespace

#define PARAMETER(unused, index, name) Signature<decltype(::name)>::Parameter<index> argument##index

/// Defines the symbol of the OpenCL function `name`, which has `count` parameters.
#define INTERCEPT(name, count, traits)                                                    \
  decltype(::name) own_##name asm(#name);                                                 \
  Signature<decltype(::name)>::Return own_##name(BOOST_PP_ENUM(count, PARAMETER, name)) { \
    static auto* const real = loaders_own<decltype(::name)>(#name);                       \
    return intercept<traits>(#name, real, BOOST_PP_ENUM_PARAMS(count, argument));         \
  }

decltype(::clGetPlatformIDs) own_platforms asm("clGetPlatformIDs");
cl_int own_platforms(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  static auto* const real = loaders_own<decltype(::clGetPlatformIDs)>("clGetPlatformIDs");
  if (fault.strikes("radeon", "clGetPlatformIDs")) return list_platform_twice(real, room, ids, count);
  return real(room, ids, count);
}

INTERCEPT(clGetPlatformInfo, 5, other)
INTERCEPT(clGetDeviceIDs, 5, other)
INTERCEPT(clGetDeviceInfo, 5, describes_device)
INTERCEPT(clCreateContext, 6, other)
INTERCEPT(clCreateCommandQueue, 4, other)
INTERCEPT(clGetCommandQueueInfo, 5, other)
INTERCEPT(clCreateBuffer, 5, other)
INTERCEPT(clCreateSubBuffer, 5, other)
INTERCEPT(clCreateImage, 6, other)
INTERCEPT(clGetMemObjectInfo, 5, other)
INTERCEPT(clCreateProgramWithSource, 5, other)
INTERCEPT(clBuildProgram, 6, other)
INTERCEPT(clCreateKernel, 3, other)
INTERCEPT(clGetKernelInfo, 5, other)
INTERCEPT(clSetKernelArg, 4, sets_argument)
INTERCEPT(clGetKernelWorkGroupInfo, 6, other)
INTERCEPT(clWaitForEvents, 2, other)
INTERCEPT(clGetEventInfo, 5, other)
INTERCEPT(clCreateUserEvent, 2, other)
INTERCEPT(clSetUserEventStatus, 2, other)
INTERCEPT(clGetEventProfilingInfo, 5, other)
INTERCEPT(clFlush, 1, other)
INTERCEPT(clFinish, 1, other)
INTERCEPT(clEnqueueMapBuffer, 10, other)
INTERCEPT(clEnqueueUnmapMemObject, 6, other)
INTERCEPT(clEnqueueFillBuffer, 9, other)
INTERCEPT(clEnqueueMarkerWithWaitList, 4, other)
INTERCEPT(clEnqueueBarrierWithWaitList, 4, other)
INTERCEPT(clEnqueueReadBuffer, 9, host_copy)
INTERCEPT(clEnqueueWriteBuffer, 9, host_copy)
INTERCEPT(clEnqueueCopyBuffer, 9, device_copy)
INTERCEPT(clEnqueueReadBufferRect, 14, moves_data)
INTERCEPT(clEnqueueWriteBufferRect, 14, moves_data)
INTERCEPT(clEnqueueCopyBufferRect, 13, moves_data)
INTERCEPT(clEnqueueNDRangeKernel, 9, launches)

}  // namespace ferry::test
