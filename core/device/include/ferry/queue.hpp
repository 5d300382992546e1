#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <ferry/buffer.hpp>
#include <ferry/units.hpp>

namespace ferry {

class Device;

/// Holds something in a state until it is destroyed.
using Scope = std::shared_ptr<void>;

/// A point in a queue.
class Marker {
 public:
  virtual ~Marker() = default;
  /// Blocks until the work before the marker is complete.
  virtual void wait() const = 0;
  /// Whether that work is complete. It never blocks.
  [[nodiscard]] virtual bool reached() const = 0;
  /// Device time between two completed markers of one device, both from timed queues.
  [[nodiscard]] virtual Nanoseconds since(Marker const& earlier) const = 0;
};

/// Times a queue's commands themselves, where markers around them would add to their time. The queue outlives it.
class CommandTimer {
 public:
  virtual ~CommandTimer() = default;
  /// Ends the timing behind the work submitted so far.
  virtual void stop() = 0;
  /// The device time of that work, once it is complete.
  [[nodiscard]] virtual Nanoseconds elapsed() const = 0;
  /// The device time of what the timer itself queued, for which the host has waited too.
  [[nodiscard]] virtual Nanoseconds own_time() const = 0;
};

struct Grid {
  std::uint64_t groups = 1;
  std::uint64_t block = 1;         ///< threads in a group
  std::uint64_t shared_bytes = 0;  ///< shared (local) memory for each group
};

/// A kernel, compiled and loaded.
class Kernel {
 public:
  virtual ~Kernel() = default;
  [[nodiscard]] virtual std::uint64_t max_block() const = 0;
  /// The limit of Grid::shared_bytes. What the kernel declares itself may count against it.
  [[nodiscard]] virtual std::uint64_t max_shared_bytes() const { return 0; }
  /// A block that suits the device.
  [[nodiscard]] std::uint64_t usual_block() const { return max_block() < 256 ? max_block() : 256; }
  /// At least that many threads, in such blocks.
  [[nodiscard]] Grid grid_for(std::uint64_t threads) const {
    return {threads / usual_block() + (threads % usual_block() != 0 ? 1 : 0), usual_block()};
  }
};

/// Floats in linear device memory, as a kernel reads them through the texture unit.
class Texture {
 public:
  virtual ~Texture() = default;
  /// The index at which a kernel finds the first of those floats.
  [[nodiscard]] virtual std::uint64_t origin() const { return 0; }
};

/// For a kernel's VIEW, TEXTURE, u64, float and double parameters.
using Argument = std::variant<View, Texture const*, std::uint64_t, float, double>;

enum class Access { read, overwrite };

struct Mapping {
  std::span<std::byte> bytes;
  Scope scope;  ///< its end queues the unmap
};

/// Copies that keep step with the host's threads, through two 32-bit counts in pinned memory.
struct Relay {
  struct Step {
    std::uint32_t after = 0;  ///< it starts when the host's count is at least this
    std::vector<ViewPair> copies;
    std::uint32_t done = 0;  ///< and then sets the device's count to this
  };

  View hosts_count;
  View devices_count;
  std::vector<Step> steps;
  /// The backend may keep something here, to start the next relay with these counts sooner. It ends before they do.
  Scope& kept;
};

/// Runs work in the order of submission.
///
/// Work is complete when `finish` has returned, or a later marker's `wait`. Until then its memory must stay alive,
/// a source unchanged and a target unread. Submission may block: a copy with pageable memory can wait for all earlier
/// work, and any call can wait for room in a full queue. Several threads may submit at once, in no defined order.
///
/// Bad arguments throw UsageError before anything is queued. Among them are a null view with a size, and memory of
/// another backend or context. So does a backend's queue in the child of a `fork`. An operation on no bytes does
/// nothing.
class Queue {
 public:
  virtual ~Queue() = default;

  /// The views have one size and don't overlap, and at least one is device memory.
  void copy(View source, View target);
  void copy(View source, View target, Rect const& rect);
  /// `target` is device memory.
  void fill(View target, std::byte value);
  /// Throws Unsupported for a grid that the device refuses, and on any device for one of 2^32 threads or more.
  void launch(Kernel const& kernel, Grid const& grid, std::initializer_list<Argument> arguments);

  /// Also sends the earlier work on its way, so that waiting for the marker can't deadlock.
  [[nodiscard]] virtual std::unique_ptr<Marker> mark() = 0;
  /// A copy and a marker behind it, which some APIs do for less as one command.
  [[nodiscard]] std::unique_ptr<Marker> copy_and_mark(View source, View target);
  /// Later work waits for a marker from any queue of this device. The host doesn't.
  virtual void wait(Marker const& marker) = 0;
  virtual void finish() = 0;

  /// Starts timing the work that follows, on a timed queue. That work must not block. Null where markers are as good.
  [[nodiscard]] virtual std::unique_ptr<CommandTimer> time_commands() { return nullptr; }

  /// Needs Feature::gate. Later work starts when the scope ends. Meanwhile, any call that blocks never returns.
  [[nodiscard]] virtual Scope hold();
  /// Needs Feature::mapping. Blocks until the host may use the device memory.
  [[nodiscard]] virtual Mapping map(View view, Access access);

  // Two ways to keep other threads' work from coming between the parts of a copy. A backend may have neither.

  [[nodiscard]] virtual bool has_relays() const { return false; }
  /// Queues all the steps as one command, or else nothing, and returns which. Until its last step, this call and any
  /// other to the driver may block, so the host's count must rise without one.
  [[nodiscard]] virtual bool relay(Relay const& /*relay*/) { return false; }
  /// As `finish`. Then, until the scope ends, other threads wait with their commands. Null where that isn't certain.
  [[nodiscard]] virtual Scope finish_and_reserve() {
    finish();
    return nullptr;
  }

  /// Whether all its work is known to be complete. It never blocks.
  [[nodiscard]] virtual bool is_idle() = 0;
  /// Whether work is being recorded into a graph instead of run, so that nothing may wait for it.
  [[nodiscard]] virtual bool is_capturing() = 0;
  /// Whether the memory is of the kind that the view says, is not managed, and is no other device's. Only the driver's
  /// own copy is safe on any other.
  [[nodiscard]] virtual bool is_ordinary(View view) = 0;
  /// Whether a kernel may read the one and write the other. An OpenCL buffer's flags can forbid that.
  [[nodiscard]] virtual bool kernels_may_copy(View source, View target) = 0;

  // These throw UsageError where the operations above would, and queue nothing.
  void check_view(View view) const;
  /// Both views, and that one is device memory.
  void check_ends(View source, View target) const;
  void check_copy(View source, View target) const;
  void check_rect(View source, View target, Rect const& rect) const;

 protected:
  explicit Queue(Device& device);

 private:
  friend class Device;

  /// The same bytes of device memory, by a handle that is the same for all views that could overlap them.
  [[nodiscard]] virtual View within_allocation(View view) const = 0;
  void check_apart(View source, View target) const;

  virtual void submit_copy(View source, View target) = 0;
  virtual void submit_rect(View source, View target, Rect const& rect) = 0;
  virtual void submit_fill(View target, std::byte value) = 0;
  virtual void submit_launch(Kernel const& kernel, Grid const& grid, std::span<Argument const> arguments) = 0;
  virtual std::unique_ptr<Marker> submit_marked_copy(View source, View target);

  Device const* made_by_;
  std::string device_id_;
  void const* address_space_;
};

}  // namespace ferry
