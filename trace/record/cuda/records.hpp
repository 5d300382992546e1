#pragma once

#include <mutex>
#include <span>

#include "record/cuda/cupti.hpp"
#include "record/cuda/open_calls.hpp"

namespace ferry::trace {

/// Reads CUPTI's records of the copies that the device has made.
class Records {
 public:
  Records(Ledger& ledger, OpenCalls& open, Cupti const& cupti);

  /// Call it from one of the program's calls: the driver can't answer while it starts, nor while the process exits.
  void learn_devices();
  void take(std::span<std::uint8_t> buffer);
  /// Whether records still come here. A profiler inside the program can take them over, with no notice.
  bool still_arrive();

 private:
  template <typename Record>
  void take_copy(Record const& record);

  Ledger& ledger_;
  OpenCalls& open_;
  Cupti const& cupti_;
  Instant clock_offset_{};  ///< from CUPTI's clock to the host's monotonic one
  std::atomic<bool> echoed_ = false;
  std::once_flag learnt_;
  std::array<std::atomic<TextId>, 64> devices_{};  ///< by ordinal
};

}  // namespace ferry::trace
