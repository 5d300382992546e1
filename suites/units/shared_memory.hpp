#pragma once

#include "unit_work.hpp"

namespace ferry::suites {

/// Writes and checks as much shared (local) memory as a group can have, with each bit at both values.
class SharedMemoryWork final : public UnitWork {
 public:
  explicit SharedMemoryWork(Device& device);

  void renew(std::uint64_t seed) override { seed_ = seed; }
  [[nodiscard]] View operands() const override { return host_view(&seed_, sizeof seed_); }
  /// It does no arithmetic that counts.
  [[nodiscard]] std::uint64_t operations(std::uint64_t /*rounds*/) const override { return 0; }
  void launch(Queue& queue, View operands, View output, std::uint64_t rounds) const override;
  void check(Output output, std::uint64_t rounds) const override;

 private:
  /// One thread's.
  struct Outcome {
    std::uint64_t place_or_count;  ///< of a wrong word, or else of the words that it checked
    std::uint64_t wrong_bits;
  };

  [[nodiscard]] std::uint64_t teams() const override { return grid_.groups; }
  [[nodiscard]] std::uint64_t answer_bytes() const override { return sizeof(Outcome) * grid_.groups * grid_.block; }
  [[nodiscard]] std::optional<std::string> fault_of(std::uint64_t team, Output output, std::uint64_t rounds) const;
  [[nodiscard]] std::uint64_t words() const { return grid_.shared_bytes / 8; }

  Kernel const& kernel_;
  Grid grid_;
  std::uint64_t seed_ = 0;
};

}  // namespace ferry::suites
