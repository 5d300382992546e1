#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <ferry/device.hpp>
#include <ferry/source_file.hpp>
#include <ferry/strides.hpp>

namespace ferry {

/// How a Transfer moved the data.
enum class Route {
  plain,     ///< the driver's own call, which was best
  staged,    ///< by several threads, through pinned memory
  split,     ///< in two calls, so that the long one is aligned; only alone
  kernel,    ///< by kernels
  packed,    ///< packed on the host, and spread or gathered on the device by a kernel
  fallback,  ///< the driver's own call, because a faster way lacked memory or a kernel, or was held up
};

std::string_view to_string(Route route);

/// Whether another thread's work in the queue may use a copy's memory while the call is under way.
enum class Sharing {
  shared,  ///< it may, so one command must read or write each view
  alone,   ///< it won't, so the copy may be many commands
};

struct TransferOptions {
  /// The most threads that copy, the caller's included. 0 chooses, within the affinity and the cgroup quota.
  unsigned threads = 0;
  /// Whether it times copies by several ways, and keeps to the fastest. Without that, it goes by fixed thresholds.
  bool self_tuning = true;
};

/// What self-tuning has done so far.
struct TuningReport {
  std::uint64_t kinds = 0;   ///< of copy that it has seen, for which there is a choice
  std::uint64_t trials = 0;  ///< copies that it timed
  Nanoseconds time_lost{};   ///< by which they held the caller up
};

/// A copy that Transfer::copy_async has started. Copies of the handle stand for the same one, and any thread may use
/// them. One that is empty or moved from counts as done.
///
/// The last handle's destructor waits for the copy, and drops its error. Declare it after the memory.
class [[nodiscard]] PendingCopy {
 public:
  PendingCopy() = default;

  // If the copy failed, each of these throws its error, every time. Its memory is then no longer in use.

  /// Blocks until the data has arrived.
  Route wait() const;  // NOLINT(modernize-use-nodiscard): most callers don't ask for the route
  /// Whether it has. It never blocks.
  [[nodiscard]] bool is_done() const;
  /// Later work in `queue`, which is any of this device's, starts after the copy.
  ///
  /// It blocks until the copy's last command is queued. For one range of pinned memory, with no staged copy ahead of
  /// it, that is at once. For a staged copy it is near the end, so call it once the host has nothing else to do. If
  /// that last command fails later, only `wait`, `is_done` and the queue can tell.
  void order_before(Queue& queue) const;

  struct State;
  explicit PendingCopy(std::unique_ptr<State> state);

 private:
  std::shared_ptr<State> state_;
};

/// Copies as a Queue does, by the fastest way that it knows for the size, the memory and the device.
///
/// **Order.** A copy starts after the work that is in the queue, and later work starts after it. The queue belongs to
/// the Transfer's device. Work that another thread queues meanwhile comes wholly before or wholly after each view,
/// piece or rectangle, as with the driver's calls. The host's end must be left alone until the copy is complete.
///
/// **Completion.** The data has arrived, and the source may be reused, when the queue's `finish` has returned or a
/// later marker's `wait`. A list may be reused when the call returns. A call may block until the queue has drained.
///
/// **Threads.** Several may call at once, on one queue or several. An upload and a download run together, and calls of
/// one direction that need the staging memory take turns. One whose turn is held up by another queue's work makes the
/// driver's call.
///
/// **Resources.** For each direction, threads, 36 MiB of pinned memory and 36 MiB of device memory are taken when first
/// needed, and kept. The threads sleep from 0.1 ms after a copy. The caller's memory is never registered. The
/// destructor waits for work that uses this memory, and for every asynchronous copy.
///
/// **The driver's call** is made on a stream that captures a graph, and for managed memory and another device's.
///
/// **Errors.** Bad arguments throw UsageError before anything is copied: those that a Queue refuses, another device's
/// queue, and a range that a file doesn't hold. So does a Transfer that was moved from, or made before a `fork`. After
/// any other exception, as when a file shrinks meanwhile, the target's content is undefined, and no thread of the
/// Transfer touches the caller's memory.
class Transfer {
 public:
  explicit Transfer(std::shared_ptr<Device> device, TransferOptions const& options = {});

  Route copy(Queue& queue, View source, View target, Sharing sharing = Sharing::shared);
  /// Pieces have any size, order and alignment. Their targets must not overlap each other or a source; that is not
  /// checked.
  Route copy(Queue& queue, View source, View target, std::span<Piece const> pieces, Sharing sharing = Sharing::shared);
  Route copy(Queue& queue, View source, View target, Rect const& rect, Sharing sharing = Sharing::shared);
  /// Other work sees all of the array or none of it, unless it has gaps on the device and is no rectangle.
  Route copy(Queue& queue, View source, View target, Strides const& strides, Sharing sharing = Sharing::shared);
  /// What holds for pieces also holds for pairs, which may also lie in any allocations, of any kinds and directions.
  Route copy(Queue& queue, std::span<ViewPair const> pairs, Sharing sharing = Sharing::shared);
  /// Fills `target`, which is device memory, from the file. A graph can't capture this.
  Route copy(Queue& queue, SourceFile const& file, std::uint64_t offset, View target,
             Sharing sharing = Sharing::shared);
  Route copy(Queue& queue, SourceFile const& file, std::span<FilePart const> parts, Sharing sharing = Sharing::shared);

  /// Each returns at once, and copies on a thread and a queue of the Transfer's own.
  ///
  /// **Order.** The copy starts after the work that is in `queue` now. Later work doesn't wait for it, even in `queue`,
  /// until PendingCopy::order_before says so. Downloads run in the order of their calls, and so do all other copies. A
  /// list of pairs counts as its first does.
  ///
  /// **What must stay alive** until the copy is done is the memory at both ends, with the source unchanged and the
  /// target unused. The list, the SourceFile and the queue may go when the call returns.
  ///
  /// **Errors.** Bad arguments throw here. Any later error comes out of the handle, and doesn't affect other copies.
  ///
  /// A stream that captures a graph gets the driver's call itself, and then only `order_before` may be called.
  PendingCopy copy_async(Queue& queue, View source, View target);
  PendingCopy copy_async(Queue& queue, View source, View target, std::span<Piece const> pieces);
  PendingCopy copy_async(Queue& queue, View source, View target, Rect const& rect);
  PendingCopy copy_async(Queue& queue, std::span<ViewPair const> pairs);
  PendingCopy copy_async(Queue& queue, SourceFile const& file, std::uint64_t offset, View target);
  PendingCopy copy_async(Queue& queue, SourceFile const& file, std::span<FilePart const> parts);

  [[nodiscard]] TuningReport tuning_report() const;

  class Engine;

 private:
  struct State;

  [[nodiscard]] State& state() const;
  [[nodiscard]] Engine& engine_for(Queue const& queue) const;

  std::shared_ptr<State> state_;
};

}  // namespace ferry
