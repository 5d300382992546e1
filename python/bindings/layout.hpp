#pragma once

#include <cstdint>
#include <nanobind/nanobind.h>
#include <vector>

#include <ferry/strides.hpp>

namespace ferry::python {

/// The type of an array's elements.
struct Element {
  /// `type` is a `ferry._elements.Element`.
  explicit Element(nanobind::object type);

  [[nodiscard]] bool operator==(Element const& other) const { return type.is(other.type) || type.equal(other.type); }

  nanobind::object type;
  std::int64_t size;
  bool is_complex = false;  ///< known only of a tensor's
};

/// How an array lies in memory.
class Layout {
 public:
  struct Axis {
    std::int64_t length;
    std::int64_t stride;  ///< in bytes
  };

  /// Throws OutOfMemory if its size overflows.
  Layout(Element element, std::vector<Axis> axes);
  /// It sets the strides itself.
  static Layout in_c_order(Element element, std::vector<Axis> axes);

  [[nodiscard]] Element const& element() const { return element_; }
  [[nodiscard]] std::vector<Axis> const& axes() const { return axes_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  /// From the first element to the lowest byte: 0, unless a stride is negative.
  [[nodiscard]] std::int64_t lowest() const;
  /// From the lowest byte to the highest.
  [[nodiscard]] std::uint64_t extent() const;

  /// Whether the elements fill one range of memory that starts at the first, in any order of the axes.
  [[nodiscard]] bool is_dense() const { return is_dense_; }
  [[nodiscard]] bool is_in_c_order() const { return *this == in_c_order(element_, axes_); }
  /// Whether a stride of 0 makes several elements one.
  [[nodiscard]] bool repeats() const;
  [[nodiscard]] bool has_shape_of(Layout const& other) const;
  /// Whether it also has its element.
  [[nodiscard]] bool matches(Layout const& other) const;
  /// Whether it also has its strides, where they matter.
  [[nodiscard]] bool operator==(Layout const& other) const;

  /// Itself if it is dense, and else in C's order.
  [[nodiscard]] Layout dense() const;
  /// Without the first axis.
  [[nodiscard]] Layout block() const;
  /// For a copy into an array that matches.
  [[nodiscard]] Strides strides_to(Layout const& target) const;

 private:
  [[nodiscard]] bool has_no_gaps() const;

  Element element_;
  std::vector<Axis> axes_;
  std::uint64_t bytes_ = 0;
  bool is_dense_ = false;
};

}  // namespace ferry::python
