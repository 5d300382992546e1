#pragma once

#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "open_device.hpp"

namespace ferry::python {

/// Copies that go into one queue together.
struct Copies {
  struct WithGaps {
    ViewPair views;
    std::variant<Strides, std::vector<Piece>> places;
  };

  std::vector<ViewPair> whole;
  std::vector<WithGaps> with_gaps;
};

/// A queue for Python's copies. Its calls are made without the GIL, and those that block heed Ctrl-C. Once such a call
/// has ended, however it did, nothing uses the caller's memory.
class OpenQueue {
 public:
  /// A new one, which no other library orders its work by.
  explicit OpenQueue(std::shared_ptr<OpenDevice> const& device)
      : device_(device), queue_(device->device->make_queue()), handle_(device->handle_of(*queue_)), is_own_(true) {}
  OpenQueue(std::shared_ptr<OpenDevice> const& device, Handle adopted)
      : device_(device), queue_(device->adopt(adopted)), handle_(adopted) {}

  [[nodiscard]] std::shared_ptr<OpenDevice> const& device() const { return device_; }
  [[nodiscard]] Handle handle() const { return handle_; }
  [[nodiscard]] bool is_own() const { return is_own_; }

  /// Blocks until the work that is in the queue has ended, and all that a command in it would wait for.
  void wait();
  /// The same before a command, which has its order in any case. This only lets Ctrl-C through, which a driver's own
  /// wait doesn't.
  void await_work();
  /// Each follows that work, and blocks until the data has arrived. No other thread knows of targets that are new.
  void copy(Copies const& copies, bool targets_are_new);
  /// The same for one pair, with no question about its memory.
  void copy_by_driver(View source, View target);
  /// Blocks until the command that a library has just queued has ended.
  void finish() { device_->finish_copy(*queue_); }
  /// It asks for the next parts while it reads those before, so that allocating their memory costs no time.
  void read(SourceFile const& file, std::function<std::optional<FilePart>()> const& next_part);

 private:
  void refuse_capture();

  std::shared_ptr<OpenDevice> device_;
  std::unique_ptr<Queue> queue_;
  Handle handle_;
  bool is_own_ = false;
};

}  // namespace ferry::python
