#pragma once

#include "transfer/ways.hpp"

namespace ferry {

/// Waits for the work in `queue`, which may use what the threads are to copy. Where it is shared and can be reserved,
/// the result does that.
Scope finish_earlier_work(Queue& queue, Sharing sharing);

/// Copies through the ring so that, to other work in the queue, each view is wholly before or wholly after.
class Stager {
 public:
  /// Waits for the work in `queue`, which may write a source. Meanwhile the staging memory is left to other copies.
  Stager(Staging& staging, Queue& queue, Choice choice, Sharing sharing);

  /// Whether no other work can come between this copy's commands.
  [[nodiscard]] bool is_alone() const { return alone_; }
  /// Whether a view of that size can stay whole.
  [[nodiscard]] bool takes(std::uint64_t size) const;

  // Each returns false, having done nothing, where Staging::use does, or if the queue refuses.

  /// It takes each view of the list. `on_host` deals with the host's ends, in the list's packed order.
  bool copy(CopyList const& list, HostCopy const& on_host);
  bool copy(CopyList const& list);
  /// The link rests between two calls. So for many small views it gets few, and kernels do the rest inside the device.
  bool copy_with_kernels(CopyList const& list);

 private:
  enum class Path { chunks, relay, scratch, scratch_and_kernels };

  [[nodiscard]] HostCopy host_copy_for(CopyList const& list) const;
  bool run(Path path, CopyList const& list, HostCopy const& on_host);

  Staging& staging_;
  Queue& queue_;
  Choice choice_;
  Scope reservation_;
  bool alone_;
};

/// For an array whose end on the device has no gaps: the threads pack or spread the runs at the host's end. Returns
/// false as a Stager does.
bool stage_runs(Staging& staging, Queue& queue, ViewPair ends, Runs const& on_host, Sharing sharing);

}  // namespace ferry
