#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <ferry/device.hpp>

namespace ferry {

/// How a Transfer moved the data.
enum class Route {
  plain,     ///< the driver's own call, which was best
  staged,    ///< by several threads, through pinned memory
  split,     ///< in two calls, so that the long one is aligned
  kernel,    ///< by one kernel
  packed,    ///< packed on the host, and spread or gathered on the device by a kernel
  fallback,  ///< the driver's own call, because there was no memory for a faster way
};

std::string_view to_string(Route route);

struct TransferOptions {
  /// The most threads that copy, the caller's included. 0 chooses, within the affinity and the cgroup quota.
  unsigned threads = 0;
};

/// Copies as a Queue does, by the fastest way that it knows for the size, the memory and the device.
///
/// **Order.** A copy starts after the work that is in the queue, and later work starts after it. The queue belongs to
/// the Transfer's device.
///
/// **Completion.** The data has arrived, and the source may be reused, when the queue's `finish` has returned or a
/// later marker's `wait`. A list of pieces may be reused when the call returns. A call may block until the queue has
/// drained.
///
/// **Threads.** Several may call at once, on one queue or several. Calls that need the staging memory take turns, so
/// use one Transfer for each direction to overlap them.
///
/// **Resources.** Threads, 36 MiB of pinned memory and 36 MiB of device memory are taken when first needed, and kept.
/// The threads sleep between calls. The caller's memory is never registered. The destructor waits for work that uses
/// this memory.
///
/// **Errors.** Bad arguments throw UsageError before anything is copied: those that a Queue refuses, and another
/// device's queue. So does a Transfer that was moved from, or made before a `fork`. After any other exception the
/// target's content is undefined, and no thread of the Transfer touches the caller's memory.
class Transfer {
 public:
  explicit Transfer(std::shared_ptr<Device> device, TransferOptions const& options = {});

  Route copy(Queue& queue, View source, View target);
  /// Pieces have any size, order and alignment. Their targets must not overlap each other or a source; that is not
  /// checked.
  Route copy(Queue& queue, View source, View target, std::span<Piece const> pieces);
  Route copy(Queue& queue, View source, View target, Rect const& rect);

  class Engine;

 private:
  struct State;

  [[nodiscard]] Engine& engine_for(Queue const& queue) const;

  std::shared_ptr<State> state_;
};

}  // namespace ferry
