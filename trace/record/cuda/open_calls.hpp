#pragma once

#include <memory>

#include "common/ledger.hpp"

namespace ferry::trace {

/// A copy as CUPTI reports it, some time after its call.
struct CopyRecord {
  std::uint32_t call = 0;  ///< its correlation id
  SiteKey key{};           ///< without the stack
  std::uint64_t bytes = 0;
  Instant start{};
  Instant duration{};  ///< 0 if it had not ended
};

/// Joins calls to the driver, which have a stack, with the records of their copies. A call is known by its
/// correlation id. Any thread may use this.
class OpenCalls {
 public:
  explicit OpenCalls(Ledger& ledger);

  /// The ledger awaits a record for it, so that one that never comes counts as dropped.
  void begin(std::uint32_t call, TextId stack, std::uint64_t offset);
  /// It may have no record.
  void excuse(std::uint32_t call);
  /// The host has waited for it.
  void note_wait(std::uint32_t call);
  void take(CopyRecord record);

 private:
  /// A record that comes after this many later calls of any kind may lose its stack.
  static constexpr std::size_t remembered_calls = std::size_t{1} << 20U;

  struct Call {
    std::atomic<std::uint32_t> id;
    std::atomic<std::uint32_t> state;  ///< the flags, and the site of its first record
    std::atomic<TextId> stack;
    std::atomic<std::uint8_t> offset;
  };

  /// Null if it has been forgotten.
  Call* find(std::uint32_t call);

  Ledger& ledger_;
  std::unique_ptr<Call, void (*)(void*)> calls_;
};

}  // namespace ferry::trace
