#include "reroute/opencl/contexts.hpp"

#include <map>
#include <mutex>

#include "reroute/opencl/adoption.hpp"
#include "reroute/process.hpp"

namespace ferry::trace {
namespace {

struct HeldContext {
  unsigned references = 0;
  std::map<cl_device_id, std::shared_ptr<Booster>> boosters;
};

struct Contexts {
  std::mutex mutex;
  std::map<cl_context, HeldContext> held;
};

Contexts& contexts() {
  static auto* const all = new Contexts;
  return *all;
}

cl_context hold(cl_context context) {
  if (context == nullptr) return nullptr;
  counts()->reached = true;
  std::scoped_lock const lock(contexts().mutex);
  ++contexts().held[context].references;
  return context;
}

/// What the last reference held, to be destroyed without the lock.
HeldContext let_go(cl_context context) {
  std::scoped_lock const lock(contexts().mutex);
  auto const found = contexts().held.find(context);
  if (found == contexts().held.end() || --found->second.references != 0) return {};
  return std::move(contexts().held.extract(found).mapped());
}

}  // namespace

std::shared_ptr<Booster> booster_for(cl_command_queue queue) {
  auto* const context = info_of<cl_context>(below().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  auto* const device = info_of<cl_device_id>(below().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  std::scoped_lock const lock(contexts().mutex);
  auto const found = contexts().held.find(context);
  if (found == contexts().held.end()) return nullptr;
  auto& booster = found->second.boosters[device];
  if (!booster) booster = std::make_shared<Booster>(device_of_queue(queue));
  return booster;
}

void follow_contexts(cl_icd_dispatch& calls) {
  calls.clCreateContext = [](auto... arguments) { return hold(below().clCreateContext(arguments...)); };
  calls.clCreateContextFromType = [](auto... arguments) { return hold(below().clCreateContextFromType(arguments...)); };
  calls.clRetainContext = [](cl_context context) {
    auto const status = below().clRetainContext(context);
    if (status == CL_SUCCESS) hold(context);
    return status;
  };
  calls.clReleaseContext = [](cl_context context) {
    let_go(context);
    return below().clReleaseContext(context);
  };
}

}  // namespace ferry::trace
