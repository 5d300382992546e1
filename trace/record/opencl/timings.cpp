#include "record/opencl/timings.hpp"

#include <deque>
#include <vector>

#include "record/process.hpp"

namespace ferry::trace {
namespace {

/// Further copies are counted, and have no time.
constexpr std::size_t most_unfinished = 65'536;

struct Unfinished {
  cl_event event;
  CountedCopy copy;
  Instant queued_at;
};

/// No call to OpenCL is made under the lock: the driver may run the program's callbacks, which may queue copies.
struct UnfinishedCopies {
  std::mutex mutex;
  std::map<cl_command_queue, std::deque<Unfinished>> by_queue;
  std::size_t count = 0;
  std::atomic<unsigned> requests = 0;  ///< to collect. The thread that makes the first serves them all.
};

UnfinishedCopies& unfinished() {
  static auto* const copies = new UnfinishedCopies;
  return *copies;
}

bool has_ended(cl_event event) {
  return info_of<cl_int>(below().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

void take_time(Unfinished const& ended) {
  auto const stamp = [&](cl_profiling_info which) {
    return Instant(info_of<cl_ulong>(below().clGetEventProfilingInfo, ended.event, which));
  };
  auto const start = stamp(CL_PROFILING_COMMAND_START);
  auto const duration = stamp(CL_PROFILING_COMMAND_END) - start;
  auto const delay = std::max(Instant{}, start - stamp(CL_PROFILING_COMMAND_QUEUED));
  if (duration > Instant{}) ledger()->time(ended.copy, ended.queued_at + delay, duration);
  below().clReleaseEvent(ended.event);
}

/// The oldest copy of the first queue from `queue` on that has any.
std::optional<std::pair<cl_command_queue, Unfinished>> oldest_from(cl_command_queue queue, bool inclusive) {
  std::scoped_lock const lock(unfinished().mutex);
  auto const& by_queue = unfinished().by_queue;
  auto const found = inclusive ? by_queue.lower_bound(queue) : by_queue.upper_bound(queue);
  if (found == by_queue.end()) return std::nullopt;
  return std::pair(found->first, found->second.front());
}

void drop_oldest(cl_command_queue queue) {
  std::scoped_lock const lock(unfinished().mutex);
  auto& copies = unfinished().by_queue[queue];
  copies.pop_front();
  --unfinished().count;
  if (copies.empty()) unfinished().by_queue.erase(queue);
}

void collect_each_queue() {
  for (auto next = oldest_from(nullptr, true); next;) {
    auto const [queue, oldest] = *next;
    bool const ended = has_ended(oldest.event);
    if (ended) {
      drop_oldest(queue);
      take_time(oldest);
    }
    next = oldest_from(queue, ended);
  }
}

}  // namespace

void time_when_done(cl_command_queue queue, cl_event event, CountedCopy const& copy, Instant queued_at) {
  std::unique_lock lock(unfinished().mutex);
  if (unfinished().count < most_unfinished) {
    unfinished().by_queue[queue].push_back({event, copy, queued_at});
    ++unfinished().count;
    return;
  }
  lock.unlock();
  below().clReleaseEvent(event);
}

void collect_times() {
  auto& requests = unfinished().requests;
  if (requests++ != 0) return;
  for (unsigned served = 1; served != 0; served = requests -= served) collect_each_queue();
}

}  // namespace ferry::trace
