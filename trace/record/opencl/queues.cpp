// Copies are timed by their events, so every queue is made to profile. The program is told what it asked for.

#include <cstring>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/opencl/stand_ins.hpp"
#include "record/process.hpp"

namespace ferry::trace {
namespace {

using Properties = std::vector<cl_queue_properties>;

struct QueueFacts {
  TextId device = 0;
  bool profiles_for_ferry = false;
  Properties asked{};  ///< with the zero that ends them
};

class Queues {
 public:
  void set(cl_command_queue queue, QueueFacts facts) {
    std::scoped_lock const lock(mutex_);
    facts_[queue] = std::move(facts);
  }

  void erase(cl_command_queue queue) {
    std::scoped_lock const lock(mutex_);
    facts_.erase(queue);
  }

  template <typename Fact>
  Fact get(cl_command_queue queue, Fact QueueFacts::*fact) const {
    std::scoped_lock const lock(mutex_);
    auto const found = facts_.find(queue);
    return found != facts_.end() ? found->second.*fact : Fact{};
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_map<cl_command_queue, QueueFacts> facts_;
};

Queues& queues() {
  static auto* const all = new Queues;
  return *all;
}

/// `create` makes the queue, with profiling added or as it was asked for.
template <typename Create>
cl_command_queue create_profiling(cl_device_id device, bool profiles, Properties asked, Create const& create) {
  auto* queue = profiles ? nullptr : create(true);
  bool const profiles_for_ferry = queue != nullptr;
  if (queue == nullptr) queue = create(false);
  if (queue == nullptr) return nullptr;
  ledger()->report(Sighting::opencl);
  queues().set(queue, {device_text(device), profiles_for_ferry, std::move(asked)});
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* error) {
  return create_profiling(device, (flags & CL_QUEUE_PROFILING_ENABLE) != 0, {}, [&](bool add) {
    return below().clCreateCommandQueue(context, device, add ? flags | CL_QUEUE_PROFILING_ENABLE : flags, error);
  });
}

cl_command_queue create_queue_with(cl_context context, cl_device_id device, cl_queue_properties const* list,
                                   cl_int* error) {
  Properties asked;
  Properties changed{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  cl_queue_properties flags = 0;
  for (auto const* pair = list; pair != nullptr && pair[0] != 0; pair += 2) {
    asked.insert(asked.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      flags = pair[1];
    } else {
      changed.insert(changed.end(), pair, pair + 2);
    }
  }
  if (list != nullptr) asked.push_back(0);
  changed[1] |= flags;
  changed.push_back(0);

  bool const leave_alone = (flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) != 0;
  return create_profiling(device, leave_alone, asked, [&](bool add) {
    return below().clCreateCommandQueueWithProperties(context, device, add ? changed.data() : list, error);
  });
}

cl_int give_properties(Properties const& asked, size_t room, void* value, size_t* size) {
  auto const bytes = asked.size() * sizeof(cl_queue_properties);
  if (value != nullptr && room < bytes) return CL_INVALID_VALUE;
  if (value != nullptr && bytes != 0) std::memcpy(value, asked.data(), bytes);
  if (size != nullptr) *size = bytes;
  return CL_SUCCESS;
}

cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t room, void* value, size_t* size) {
  bool const hide = queues().get(queue, &QueueFacts::profiles_for_ferry);
  if (hide && name == CL_QUEUE_PROPERTIES_ARRAY) {
    // An older driver doesn't know this question.
    auto const status = below().clGetCommandQueueInfo(queue, name, 0, nullptr, size);
    return status == CL_SUCCESS ? give_properties(queues().get(queue, &QueueFacts::asked), room, value, size) : status;
  }
  auto const status = below().clGetCommandQueueInfo(queue, name, room, value, size);
  if (hide && name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value != nullptr) {
    *static_cast<cl_command_queue_properties*>(value) &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
  }
  return status;
}

cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void* value, size_t* size) {
  auto* const queue = info_of<cl_command_queue>(below().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  if (queues().get(queue, &QueueFacts::profiles_for_ferry)) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return below().clGetEventProfilingInfo(event, name, room, value, size);
}

cl_int release_queue(cl_command_queue queue) {
  if (info_of<cl_uint>(below().clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT) == 1) queues().erase(queue);
  return below().clReleaseCommandQueue(queue);
}

}  // namespace

TextId device_text(cl_device_id device) {
  std::array<char, 1024> name{};
  below().clGetDeviceInfo(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
  return ledger()->add_device("opencl", name.data());
}

TextId device_of(cl_command_queue queue) {
  if (auto const known = queues().get(queue, &QueueFacts::device); known != 0) return known;
  // An extension's call has made it.
  return device_text(info_of<cl_device_id>(below().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE));
}

void stand_in_for_queues(cl_icd_dispatch& calls) {
  calls.clCreateCommandQueue = create_queue;
  calls.clCreateCommandQueueWithProperties = create_queue_with;
  calls.clGetCommandQueueInfo = get_queue_info;
  calls.clGetEventProfilingInfo = get_profiling_info;
  calls.clReleaseCommandQueue = release_queue;
}

}  // namespace ferry::trace
