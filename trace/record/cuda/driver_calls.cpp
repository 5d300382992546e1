#include "record/cuda/driver_calls.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "record/call_stack.hpp"

namespace ferry::trace {
namespace {

using Kind = DriverCalls::Kind;

/// This thread's copy that nothing has followed yet, or 0.
thread_local std::uint32_t last_cuda_copy = 0;

/// By name, since the numbers are those of whichever CUPTI is loaded.
DriverCalls::Function function_named(std::string_view full_name) {
  constexpr auto kinds = std::to_array<std::pair<std::string_view, Kind>>({
      {"cuMemcpy", Kind::copy},
      {"cuGraphLaunch", Kind::graph},
      {"cuLaunch", Kind::kernel},
      {"cuStreamSynchronize", Kind::wait},
      {"cuCtxSynchronize", Kind::wait},
      {"cuEventSynchronize", Kind::wait},
      {"cuStreamBeginCapture", Kind::begin_capture},
      {"cuStreamEndCapture", Kind::end_capture},
      {"cuMemHostAlloc", Kind::allocate},
      {"cuMemAllocHost", Kind::allocate},
      {"cuMemHostRegister", Kind::pin},
      {"cuMemFreeHost", Kind::unpin},
      {"cuMemHostUnregister", Kind::unpin},
  });
  auto const* const found =
      std::ranges::find_if(kinds, [&](auto const& kind) { return full_name.starts_with(kind.first); });
  if (found == kinds.end()) return {};
  if (found->second != Kind::copy) return {found->second};

  // As in "cuMemcpyHtoDAsync_v2_ptsz".
  auto shape = full_name.substr(0, full_name.find('_')).substr(found->first.size());
  bool const blocks = !shape.ends_with("Async");
  shape = shape.substr(0, shape.find("Async"));
  // A copy inside the device never holds up the host.
  return {Kind::copy, blocks && shape != "DtoD",
          shape.empty() || shape == "HtoD" || shape == "DtoH" || shape == "DtoD"};
}

/// The first arguments, which several functions share.
template <typename Parameters>
Parameters arguments_of(CUpti_CallbackData const& call) {
  Parameters arguments{};
  std::memcpy(&arguments, call.functionParams, sizeof arguments);
  return arguments;
}

}  // namespace

bool DriverCalls::enable(Cupti const& cupti, CUpti_SubscriberHandle subscriber) {
  for (CUpti_CallbackId number = 1; number < functions_.size(); ++number) {
    char const* name = nullptr;
    if (cupti.callback_name(CUPTI_CB_DOMAIN_DRIVER_API, number, &name) != CUPTI_SUCCESS || name == nullptr) continue;
    functions_[number] = function_named(name);
    if (functions_[number].kind == Kind::other) continue;
    if (cupti.enable_callback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, number) != CUPTI_SUCCESS) return false;
  }
  return true;
}

bool DriverCalls::are_enabled(Cupti const& cupti, CUpti_SubscriberHandle subscriber) {
  std::uint32_t enabled = 0;
  auto const status =
      cupti.callback_state(&enabled, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemcpy);
  return status == CUPTI_SUCCESS && enabled != 0;
}

void DriverCalls::observe(CUpti_CallbackId function, CUpti_CallbackData const& call) {
  if (function >= functions_.size()) return;
  if (call.callbackSite == CUPTI_API_ENTER) return enter(functions_[function], call);
  leave(functions_[function], call, *static_cast<CUresult const*>(call.functionReturnValue) == CUDA_SUCCESS);
}

void DriverCalls::enter(Function function, CUpti_CallbackData const& call) {
  switch (function.kind) {
    case Kind::copy: {
      auto const copy = function.linear ? arguments_of<cuMemcpy_params>(call) : cuMemcpy_params{};
      open_.begin(call.correlationId, current_stack(ledger_), worse_offset(copy.dst, copy.src));
      // A graph's copies are recorded when it is launched.
      if (captures_ > 0 || (function.linear && copy.ByteCount == 0)) open_.excuse(call.correlationId);
      last_cuda_copy = call.correlationId;
      break;
    }
    case Kind::graph:
      open_.begin(call.correlationId, current_stack(ledger_), 0);
      open_.excuse(call.correlationId);
      // Whether a graph copies can't be told, so a process that dies may have lost something.
      if (!launched_graph_.exchange(true)) ++ledger_.awaited;
      [[fallthrough]];
    case Kind::kernel:
      last_cuda_copy = 0;
      break;
    case Kind::wait:
      open_.note_wait(std::exchange(last_cuda_copy, 0));
      break;
    default:
      *call.correlationData = static_cast<std::uint64_t>(steady_now().count());
  }
}

void DriverCalls::leave(Function function, CUpti_CallbackData const& call, bool worked) {
  auto const duration = [&] { return steady_now() - Instant(*call.correlationData); };
  if (function.kind == Kind::copy) {
    if (!worked) open_.excuse(call.correlationId);
    if (function.blocks) open_.note_wait(std::exchange(last_cuda_copy, 0));
  } else if (function.kind == Kind::end_capture) {
    // A capture that failed has ended too.
    if (captures_ > 0) --captures_;
  } else if (!worked) {
    return;
  } else if (function.kind == Kind::begin_capture) {
    ++captures_;
  } else if (function.kind == Kind::allocate) {
    auto const [memory, bytes] = arguments_of<cuMemAllocHost_v2_params>(call);
    note_pinning(*memory, bytes, duration());
  } else if (function.kind == Kind::pin) {
    auto const pinned = arguments_of<cuMemHostRegister_v2_params>(call);
    note_pinning(pinned.p, pinned.bytesize, duration());
  } else if (function.kind == Kind::unpin) {
    note_unpinning(arguments_of<cuMemFreeHost_params>(call).p, duration());
  }
}

void DriverCalls::note_pinning(void* memory, std::uint64_t bytes, Instant duration) {
  auto const site = ledger_.count_pinning(current_stack(ledger_), bytes, duration);
  std::scoped_lock const lock(mutex_);
  pinned_[memory] = site;
}

void DriverCalls::note_unpinning(void* memory, Instant duration) {
  std::scoped_lock const lock(mutex_);
  auto const entry = pinned_.extract(memory);
  if (!entry) return;
  ledger_.count_unpinning(entry.mapped());
  ledger_.add_pinning_time(entry.mapped(), duration);
}

void DriverCalls::excuse_graphs() {
  if (launched_graph_.exchange(false)) --ledger_.awaited;
}

}  // namespace ferry::trace
