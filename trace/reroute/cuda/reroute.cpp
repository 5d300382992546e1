// The driver's copy of much pageable memory is one command of its stream, and blocks until it is nearly done, whether
// it is called asynchronous or not. So does a relay.

#include <dlfcn.h>
#include <map>
#include <mutex>

#include <cuda.h>

#include <ferry/cuda.hpp>

#include "base/copy_kinds.hpp"
#include "common/driver_copy.hpp"
#include "inside/loaded.hpp"
#include "reroute/booster.hpp"
#include "reroute/process.hpp"

namespace ferry::trace {
namespace {

/// An upload that fits the driver's own staging memory returns at once, even while its stream is held.
constexpr std::size_t driver_stages_bytes = 2 * MiB;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define FERRY_FROM_DRIVER(function, name) decltype(function)* name = find<decltype(function)>(#function)

/// Questions go to the driver, since a runtime would make a context current in order to answer.
struct DriverQuestions {
  template <typename Function>
  Function* find(char const* name) {
    auto* const function = find_in_cuda_driver<Function>(name);
    complete = complete && function != nullptr;
    return function;
  }

  bool complete = true;
  FERRY_FROM_DRIVER(cuPointerGetAttributes, pointer_attributes);
  FERRY_FROM_DRIVER(cuMemGetAddressRange_v2, address_range);
  FERRY_FROM_DRIVER(cuCtxGetCurrent, current_context);
  FERRY_FROM_DRIVER(cuCtxGetId, context_id);
  FERRY_FROM_DRIVER(cuStreamGetCtx, stream_context);
  FERRY_FROM_DRIVER(cuStreamIsCapturing, is_capturing);
  FERRY_FROM_DRIVER(cuDevicePrimaryCtxGetState, primary_state);
  FERRY_FROM_DRIVER(cuDevicePrimaryCtxRetain, retain_primary);
  FERRY_FROM_DRIVER(cuDevicePrimaryCtxRelease_v2, release_primary);
};

DriverQuestions const& driver() {
  static DriverQuestions const questions;
  return questions;
}

struct Place {
  unsigned type = 0;  ///< 0 for memory that CUDA doesn't know
  unsigned managed = 0;
  int ordinal = 0;
  unsigned access = 0;
  CUdeviceptr range_start = 0;
  std::size_t range_size = 0;

  [[nodiscard]] bool is_pageable() const { return type == 0; }
  [[nodiscard]] bool is_device() const { return type == CU_MEMORYTYPE_DEVICE && managed == 0; }
};

CUdeviceptr as_number(void const* address) { return reinterpret_cast<CUdeviceptr>(address); }

Place place_of(CUdeviceptr address) {
  Place place;
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,
                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, names.size()> values{&place.type,   &place.managed,     &place.ordinal,
                                         &place.access, &place.range_start, &place.range_size};
  if (driver().pointer_attributes(names.size(), names.data(), values.data(), address) != CUDA_SUCCESS)
    place.type = CU_MEMORYTYPE_UNIFIED;
  return place;
}

/// The driver refuses a copy that runs past an allocation, and writes nothing. A range that the program has reserved
/// counts as one, as far as memory is mapped into it.
bool lies_in_one_allocation(CUdeviceptr address, std::size_t size, int ordinal) {
  auto const first = place_of(address);
  if (size > first.range_size - (address - first.range_start)) return false;
  for (auto const end = address + size; address < end;) {
    auto const place = place_of(address);
    bool const is_usable =
        place.is_device() && place.ordinal == ordinal && place.access == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
    CUdeviceptr start = 0;
    std::size_t length = 0;
    if (!is_usable || driver().address_range(&start, &length, address) != CUDA_SUCCESS) return false;
    address = start + length;
  }
  return true;
}

bool is_primary(CUcontext context, int ordinal) {
  unsigned flags = 0;
  int active = 0;
  CUcontext primary = nullptr;
  if (driver().primary_state(ordinal, &flags, &active) != CUDA_SUCCESS || active == 0) return false;
  if (driver().retain_primary(&primary, ordinal) != CUDA_SUCCESS) return false;
  driver().release_primary(ordinal);
  return primary == context;
}

bool runs_in(CUcontext context, cudaStream_t stream) {
  auto capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (driver().is_capturing(stream, &capture) != CUDA_SUCCESS || capture != CU_STREAM_CAPTURE_STATUS_NONE) return false;
  CUcontext own = nullptr;
  return driver().stream_context(stream, &own) == CUDA_SUCCESS && own == context;
}

/// Null unless the context is that device's primary one.
Booster* booster_for(CUcontext context, int ordinal) {
  // After cudaDeviceReset the context has a new id, and the old one's Booster has memory that is gone. So none is
  // ever destroyed.
  static auto& mutex = *new std::mutex;
  static auto& boosters = *new std::map<std::pair<unsigned long long, int>, Booster*>;
  unsigned long long id = 0;
  if (driver().context_id(context, &id) != CUDA_SUCCESS) return nullptr;

  std::scoped_lock const lock(mutex);
  if (auto const known = boosters.find({id, ordinal}); known != boosters.end()) return known->second;
  if (!is_primary(context, ordinal)) return nullptr;
  bool const was_reset =
      std::ranges::any_of(boosters, [&](auto const& entry) { return entry.first.second == ordinal; });
  auto& booster = boosters[{id, ordinal}];
  if (!was_reset) booster = new Booster(cuda::device(ordinal));
  return booster;
}

/// The copy has pageable memory at one end.
Outcome take_over(DriverCopy const& copy, bool is_upload, Place remote) {
  auto const* const host = is_upload ? copy.source : copy.target;
  auto const* const device = is_upload ? copy.target : copy.source;
  using enum DriverCopy::Way;
  bool const says_so = copy.way == by_addresses || (copy.way == download) != is_upload;
  if (!says_so || host == nullptr || !remote.is_device()) return Outcome::declined;
  if (is_upload && copy.size <= driver_stages_bytes) return Outcome::declined;

  CUcontext context = nullptr;
  if (driver().current_context(&context) != CUDA_SUCCESS || context == nullptr) return Outcome::declined;
  auto* const stream = static_cast<cudaStream_t>(copy.stream);
  if (!runs_in(context, stream)) return Outcome::declined;
  if (!lies_in_one_allocation(as_number(device), copy.size, remote.ordinal)) return Outcome::declined;
  if (!place_of(as_number(host) + copy.size - 1).is_pageable()) return Outcome::declined;

  auto* const booster = booster_for(context, remote.ordinal);
  if (booster == nullptr) return Outcome::declined;
  if (!booster->gains()) return Outcome::no_gain;
  auto const queue = cuda::adopt(booster->device(), stream);
  bool const taken = booster->try_relay(*queue, cuda::view(copy.source, copy.size), cuda::view(copy.target, copy.size));
  return taken ? Outcome::taken : Outcome::declined;
}

Outcome outcome_of(DriverCopy const& copy) {
  if (!driver().complete) return Outcome::declined;

  auto const source = place_of(as_number(copy.source));
  auto const target = place_of(as_number(copy.target));
  if (source.is_pageable() == target.is_pageable()) return Outcome::not_pageable;
  auto const remote = source.is_pageable() ? target : source;
  if (remote.type == CU_MEMORYTYPE_HOST) return Outcome::not_pageable;
  return take_over(copy, source.is_pageable(), remote);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] bool ferry_reroute_cuda(DriverCopy const& copy) noexcept {
  if (copy.size < boosted_from || counts() == nullptr) return false;
  try {
    return count_outcome(outcome_of(copy), copy.size);
  } catch (std::exception const&) {
    // The program's own call copies it all again, or meets the same error and reports it in its own way.
    return count_outcome(Outcome::declined, copy.size);
  }
}

namespace {

[[gnu::constructor]] void meet_auditor() {
  Dl_info answer{};
  Dl_info own{};
  dladdr(dlsym(RTLD_DEFAULT, reroute_name), &answer);
  dladdr(reinterpret_cast<void*>(meet_auditor), &own);
  cuda_is_in_reach = answer.dli_fbase != own.dli_fbase;
}

}  // namespace

}  // namespace ferry::trace
