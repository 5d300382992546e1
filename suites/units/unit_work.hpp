#pragma once

#include <span>
#include <string>

#include <ferry/device.hpp>

#include "marks.hpp"

namespace ferry::suites {

/// All units gave this answer, so the fault may be in the program.
class SameWrongAnswer : public WrongData {
 public:
  using WrongData::WrongData;
};

/// What a launch has written, on the host: each team's Marks, and then its answers.
using Output = std::span<std::byte const>;

/// One kernel's work for every compute unit, whose right answer the host knows. It is done in teams of threads.
class UnitWork {
 public:
  virtual ~UnitWork() = default;

  /// Draws new operands of the same size. Call it before any of the rest.
  virtual void renew(std::uint64_t seed) = 0;
  /// In host memory.
  [[nodiscard]] virtual View operands() const = 0;
  [[nodiscard]] std::uint64_t output_bytes() const { return marks_bytes() + answer_bytes(); }
  [[nodiscard]] virtual std::uint64_t operations(std::uint64_t rounds) const = 0;
  /// Whether the device has a faster instruction for it.
  [[nodiscard]] virtual bool is_lower_bound() const { return false; }

  /// Both views are device memory, and `output` is poisoned.
  virtual void launch(Queue& queue, View operands, View output, std::uint64_t rounds) const = 0;
  /// Throws WrongData, which is a SameWrongAnswer if no team differs from the rest.
  virtual void check(Output output, std::uint64_t rounds) const = 0;
  void add_paces(Output output, std::uint64_t rounds, UnitPaces& paces) const;

 protected:
  [[nodiscard]] virtual std::uint64_t teams() const = 0;
  [[nodiscard]] virtual std::uint64_t answer_bytes() const = 0;

  [[nodiscard]] View marks_in(View output) const { return output.slice(0, marks_bytes()); }
  [[nodiscard]] View answers_in(View output) const { return output.slice(marks_bytes(), answer_bytes()); }
  template <typename T>
  [[nodiscard]] std::span<T const> answers_in(Output output) const {
    return {reinterpret_cast<T const*>(output.data() + marks_bytes()), answer_bytes() / sizeof(T)};
  }
  /// "on compute unit 7", or else "in team 12".
  [[nodiscard]] std::string place_of(Output output, std::uint64_t team) const;

 private:
  /// So that answers of any type are aligned.
  [[nodiscard]] std::uint64_t marks_bytes() const;
  [[nodiscard]] std::span<Marks const> marks_in(Output output) const;
};

}  // namespace ferry::suites
