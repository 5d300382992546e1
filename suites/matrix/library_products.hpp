#pragma once

#include <ferry/trial.hpp>

#include "device/vendor_product.hpp"
#include "operands.hpp"
#include "suites/units/unit_work.hpp"

namespace ferry::suites {

/// A large product by the vendor's library. Its operands repeat a few random rows and columns, so that the host can
/// work out every element of the result.
class LibraryProducts {
 public:
  /// Takes its memory from the trial, and finds the library's fastest algorithm once for each result.
  LibraryProducts(Trial& trial, MatrixType type, MatrixData data, std::uint64_t order);

  [[nodiscard]] std::uint64_t operations() const { return 2 * order_ * order_ * order_; }
  void launch(Queue& queue) const { library_.launch(queue, algorithm_, left_, right_, result_); }
  /// Blocks. Throws WrongData, which is a SameWrongAnswer if a faraway twin of the element has it too.
  void check(Queue& queue) const;

 private:
  [[nodiscard]] std::size_t fastest_algorithm(Queue& queue) const;
  void check_row(Queue& queue, std::uint64_t row, std::span<std::byte const> elements) const;

  MatrixType type_;
  std::uint64_t order_;
  VendorProduct& library_;
  Operands const& operands_;
  View left_;
  View right_;
  View result_;
  std::size_t algorithm_ = 0;
};

}  // namespace ferry::suites
