#pragma once

#include <optional>
#include <span>
#include <string>

#include <ferry/device.hpp>

namespace ferry::suites {

/// Data that differs in every byte from one round to the next, which a device writes and checks at its own speed.
/// Views are device memory of a multiple of 16 bytes.
class RoundPattern {
 public:
  RoundPattern(Device& device, Queue& queue);

  void write(View target, std::uint64_t round);
  /// Queues a check of every byte.
  void expect(View view, std::uint64_t round);
  /// Waits for the checks so far.
  [[nodiscard]] bool all_were_right();

  /// By the host: "byte 7 of 4096: expected 0x01, found 0x02", or nothing.
  static std::optional<std::string> first_wrong_byte(std::span<std::byte const> bytes, std::uint64_t round);
  /// The same for device memory. It blocks, and forgets the checks so far.
  std::optional<std::string> first_wrong_byte(View view, std::uint64_t round);

 private:
  Queue& queue_;
  Kernel const& writer_;
  Kernel const& checker_;
  Grid checking_grid_;
  Buffer counts_;  ///< of right words. They only grow, so a check or a download that is left out shows too
  Buffer host_counts_;
  std::uint32_t expected_total_ = 0;  ///< it wraps around, as they do
};

}  // namespace ferry::suites
