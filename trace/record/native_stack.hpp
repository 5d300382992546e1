#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/frames.hpp"

namespace ferry::trace {

/// The innermost calls of a thread's machine code.
class NativeStack {
 public:
  /// The calling thread's, valid until its next call of this.
  static NativeStack const& current();

  [[nodiscard]] std::uint64_t hash() const { return hash_; }
  /// By file and address in it, which are the same in every process.
  [[nodiscard]] std::vector<RawFrame> describe() const;

 private:
  /// About half are Ferry's and the runtime's own.
  static constexpr std::size_t deepest = 24;

  struct Call {
    std::uintptr_t returns_to;
    std::uintptr_t const* slot;  ///< where the stack holds that address, or null
  };

  /// Takes the calls that lead to `frame`.
  void unwind(void const* frame);
  /// It reads outwards and stops at the first difference, so that it never reads past the stack.
  [[nodiscard]] bool is_in_place() const;

  std::array<Call, deepest> calls_;
  std::size_t depth_;
  std::uint64_t hash_;
  void const* frame_;  ///< of `current`, when this was unwound
};

/// Adds a value to a stack's hash.
inline std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  hash = (hash ^ value) * golden_ratio;
  return hash ^ (hash >> 32U);
}

}  // namespace ferry::trace
