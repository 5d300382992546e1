#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "open_device.hpp"

namespace ferry::python {

/// A queue for Python's copies. Its calls are made without the GIL, and those that block heed Ctrl-C. Once such a call
/// has ended, however it did, nothing uses the caller's memory.
class OpenQueue {
 public:
  OpenQueue(std::shared_ptr<OpenDevice> device, std::unique_ptr<Queue> queue)
      : device_(std::move(device)), queue_(std::move(queue)) {}

  [[nodiscard]] std::shared_ptr<OpenDevice> const& device() const { return device_; }
  [[nodiscard]] Handle handle() const { return device_->handle_of(*queue_); }

  /// Blocks until the work that is in the queue has ended.
  void wait();
  /// Each follows that work, and blocks until the data has arrived.
  void copy(std::vector<ViewPair> pairs);
  /// Between two addresses, of which the caller knows which is this CUDA device's.
  void upload(Handle source, Handle target, std::uint64_t size);
  void download(Handle source, Handle target, std::uint64_t size);
  /// It asks for the next parts while it reads those before, so that allocating their memory costs no time.
  void read(SourceFile const& file, std::function<std::optional<FilePart>()> const& next_part);
  /// Follows that work too, and returns at once.
  PendingCopy start(std::vector<ViewPair> pairs);

 private:
  void copy_one(View source, View target);
  void refuse_capture();
  void classify(std::vector<ViewPair>& pairs);

  std::shared_ptr<OpenDevice> device_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace ferry::python
