#pragma once

#include <mutex>
#include <unordered_map>

#include "record/cuda/cupti.hpp"
#include "record/cuda/open_calls.hpp"

namespace ferry::trace {

/// Follows the program's calls to the CUDA driver, which every runtime and framework makes in the end.
class DriverCalls {
 public:
  DriverCalls(Ledger& ledger, OpenCalls& open) : ledger_(ledger), open_(open) {}

  /// Asks CUPTI for the calls that matter. Returns whether it granted all.
  bool enable(Cupti const& cupti, CUpti_SubscriberHandle subscriber);
  /// Whether it still grants them.
  static bool are_enabled(Cupti const& cupti, CUpti_SubscriberHandle subscriber);
  /// Before and after each of those.
  void observe(CUpti_CallbackId function, CUpti_CallbackData const& call);
  /// Such a launch is awaited in the ledger, until `excuse_graphs` says that all records have been taken.
  [[nodiscard]] bool has_launched_graph() const { return launched_graph_; }
  void excuse_graphs();

  enum class Kind : std::uint8_t { other, copy, graph, kernel, wait, begin_capture, end_capture, allocate, pin, unpin };

  struct Function {
    Kind kind = Kind::other;
    bool blocks = false;
    bool linear = false;  ///< its arguments start with a target, a source and a size
  };

 private:
  void enter(Function function, CUpti_CallbackData const& call);
  void leave(Function function, CUpti_CallbackData const& call, bool worked);
  void note_pinning(void* memory, std::uint64_t bytes, Instant duration);
  void note_unpinning(void* memory, Instant duration);

  Ledger& ledger_;
  OpenCalls& open_;
  std::array<Function, 2048> functions_{};  ///< by CUPTI's number, with room for later drivers'
  std::atomic<int> captures_ = 0;
  std::atomic<bool> launched_graph_ = false;
  std::mutex mutex_;
  std::unordered_map<void*, SiteId> pinned_;
};

}  // namespace ferry::trace
