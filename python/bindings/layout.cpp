#include "layout.hpp"

#include <algorithm>

#include <ferry/error.hpp>

namespace ferry::python {
namespace {

std::int64_t product_of(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw OutOfMemory("an array of that shape is beyond any memory");
  return product;
}

}  // namespace

Element::Element(nanobind::object type)
    : type(std::move(type)), size(nanobind::cast<std::int64_t>(this->type.attr("size"))) {}

Layout::Layout(Element element, std::vector<Axis> axes) : element_(std::move(element)), axes_(std::move(axes)) {
  auto bytes = element_.size;
  for (auto const& axis : axes_) bytes = product_of(bytes, axis.length);
  bytes_ = static_cast<std::uint64_t>(bytes);
  is_dense_ = bytes_ == 0 || has_no_gaps();
}

Layout Layout::in_c_order(Element element, std::vector<Axis> axes) {
  auto filled = element.size;
  for (auto count = axes.size(); count > 0; --count) {
    auto& axis = axes[count - 1];
    axis.stride = filled;
    filled = product_of(filled, std::max<std::int64_t>(axis.length, 1));
  }
  return {std::move(element), std::move(axes)};
}

bool Layout::has_no_gaps() const {
  for (auto filled = element_.size; std::cmp_less(filled, bytes_);) {
    auto const next =
        std::ranges::find_if(axes_, [&](Axis const& axis) { return axis.length > 1 && axis.stride == filled; });
    if (next == axes_.end()) return false;
    filled *= next->length;
  }
  return true;
}

std::int64_t Layout::lowest() const {
  std::int64_t sum = 0;
  if (is_dense_) return sum;
  for (auto const& [length, stride] : axes_) sum += product_of(length - 1, std::min<std::int64_t>(stride, 0));
  return sum;
}

std::uint64_t Layout::extent() const {
  if (is_dense_) return bytes_;
  auto sum = static_cast<std::uint64_t>(element_.size);
  for (auto const& [length, stride] : axes_)
    sum += static_cast<std::uint64_t>(std::abs(product_of(length - 1, stride)));
  return sum;
}

bool Layout::repeats() const {
  return !is_dense_ && std::ranges::any_of(axes_, [](Axis const& axis) { return axis.length > 1 && axis.stride == 0; });
}

bool Layout::has_shape_of(Layout const& other) const {
  return std::ranges::equal(axes_, other.axes_, {}, &Axis::length, &Axis::length);
}

bool Layout::matches(Layout const& other) const { return has_shape_of(other) && element_ == other.element_; }

bool Layout::operator==(Layout const& other) const {
  auto const step_alike = [](Axis const& a, Axis const& b) { return a.length == 1 || a.stride == b.stride; };
  return matches(other) && (bytes_ == 0 || std::ranges::equal(axes_, other.axes_, step_alike));
}

Layout Layout::dense() const { return is_dense_ ? *this : in_c_order(element_, axes_); }

Layout Layout::block() const { return {element_, {axes_.begin() + 1, axes_.end()}}; }

Strides Layout::strides_to(Layout const& target) const {
  Strides strides{.element_bytes = static_cast<std::uint64_t>(element_.size)};
  for (std::size_t i = 0; i < axes_.size(); ++i)
    strides.dimensions.push_back(
        {static_cast<std::uint64_t>(axes_[i].length), axes_[i].stride, target.axes_[i].stride});
  return strides;
}

}  // namespace ferry::python
