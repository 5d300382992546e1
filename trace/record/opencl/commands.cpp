#include "record/opencl/commands.hpp"

#include <utility>

#include "record/call_stack.hpp"
#include "record/opencl/timings.hpp"
#include "record/process.hpp"

namespace ferry::trace {
namespace {

/// The site of this thread's copy, if nothing has followed it yet.
thread_local std::optional<SiteId> last_opencl_copy;

cl_int after_wait(cl_int status) {
  if (auto const site = std::exchange(last_opencl_copy, std::nullopt)) ledger()->count_wait(*site);
  collect_times();
  return status;
}

}  // namespace

CopyFacts copy_between(CopyMemory source, CopyMemory target, std::uint64_t bytes, std::uint64_t offset) {
  if (source == CopyMemory::device && target == CopyMemory::device)
    return {CopyDirection::device, source, bytes, offset};
  if (target == CopyMemory::device) return {CopyDirection::upload, source, bytes, offset};
  if (source == CopyMemory::device) return {CopyDirection::download, target, bytes, offset};
  return {};
}

void Command::record(CopyFacts const& copy) {
  last_opencl_copy.reset();
  if (copy.bytes != 0) {
    SiteKey const key{current_stack(*ledger()), device_of(queue_), copy.direction, copy.memory};
    auto const counted = ledger()->count(key, copy.bytes, copy.offset);
    last_opencl_copy = counted.site;
    if (wanted_ != nullptr) below().clRetainEvent(*wanted_);
    time_when_done(queue_, *event(), counted, start_);
  } else if (own_ != nullptr) {
    below().clReleaseEvent(own_);
  }
  if (blocking_) {
    after_wait(CL_SUCCESS);
  } else {
    collect_times();
  }
}

void stand_in_for_waits(cl_icd_dispatch& calls) {
  calls.clFinish = [](auto... arguments) { return after_wait(below().clFinish(arguments...)); };
  calls.clWaitForEvents = [](auto... arguments) { return after_wait(below().clWaitForEvents(arguments...)); };
  calls.clEnqueueNDRangeKernel = [](auto... arguments) {
    last_opencl_copy.reset();
    return below().clEnqueueNDRangeKernel(arguments...);
  };
  // A program may never wait, but ask, or be called back.
  calls.clGetEventInfo = [](auto... arguments) {
    auto const status = below().clGetEventInfo(arguments...);
    collect_times();
    return status;
  };
  calls.clReleaseContext = [](cl_context context) {
    collect_times();
    return below().clReleaseContext(context);
  };
}

}  // namespace ferry::trace
