#pragma once

#include <cupti.h>
#include <string>
#include <vector>

namespace ferry::trace {

/// NVIDIA's profiling library. It is loaded at run time, so that the program's own copy is the one in use.
struct Cupti {
  /// Where one may be, the best first.
  static std::vector<std::string> candidates();

  explicit Cupti(std::string const& path);
  [[nodiscard]] bool is_loaded() const { return library != nullptr && complete; }

  template <typename Function>
  Function* find(char const* name);

  void* library;
  bool complete = true;
  decltype(cuptiSubscribe)* subscribe;
  decltype(cuptiUnsubscribe)* unsubscribe;
  decltype(cuptiGetCallbackName)* callback_name;
  decltype(cuptiEnableCallback)* enable_callback;
  decltype(cuptiGetCallbackState)* callback_state;
  decltype(cuptiGetTimestamp)* timestamp;
  decltype(cuptiActivityRegisterCallbacks)* register_buffers;
  decltype(cuptiActivityEnable)* enable_records;
  decltype(cuptiActivityEnableAndDump)* dump_records;
  decltype(cuptiActivityGetNextRecord)* next_record;
  decltype(cuptiActivityGetNumDroppedRecords)* dropped_records;
  decltype(cuptiActivityFlushAll)* flush;
};

}  // namespace ferry::trace
