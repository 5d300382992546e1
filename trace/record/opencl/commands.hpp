#pragma once

#include "record/opencl/stand_ins.hpp"

namespace ferry::trace {

struct CopyFacts {
  CopyDirection direction{};
  CopyMemory memory{};
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;  ///< past a cache line
};

/// The facts of a copy between two kinds of memory. It has no bytes if neither is the device's.
CopyFacts copy_between(CopyMemory source, CopyMemory target, std::uint64_t bytes, std::uint64_t offset = 0);

/// A command of the program's that may be a copy. It lives for the time of the call that queues it.
class Command {
 public:
  /// `wanted` is where the program wants the event, or null.
  Command(cl_command_queue queue, cl_bool blocking, cl_event* wanted)
      : queue_(queue), blocking_(blocking != 0), wanted_(wanted) {}

  /// For that call.
  cl_event* event() { return wanted_ != nullptr ? wanted_ : &own_; }
  /// Call it only if the command was queued, as its arguments may be wrong otherwise. One of no bytes is no copy.
  void record(CopyFacts const& copy);

  [[nodiscard]] Instant start() const { return start_; }

 private:
  cl_command_queue queue_;
  bool blocking_;
  cl_event* wanted_;
  cl_event own_ = nullptr;
  Instant start_ = steady_now();
};

}  // namespace ferry::trace
