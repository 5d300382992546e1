#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <sstream>
#include <type_traits>

#include <ferry/trial.hpp>

namespace ferry {

/// How far a float may be from its reference: `absolute`, plus `relative` times the reference's magnitude.
struct Tolerance {
  double relative = 1e-5;
  double absolute = 0;
};

/// Elements in a trial's device memory, with a twin on the host. Like all of a trial's memory it lasts until the case
/// returns, and a write beyond its ends fails the case.
template <typename T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// For results. It is poisoned before each sample that will be checked.
  static Array output(Trial& trial, std::uint64_t count) {
    return {trial, trial.destination(MemoryKind::device, bytes_of(count))};
  }

  /// Element `i` is `make(i)`, on both sides.
  template <typename Make>
  static Array generate(Trial& trial, std::uint64_t count, Make make) {
    Array array(trial, trial.scratch(MemoryKind::device, bytes_of(count)));
    for (std::uint64_t i = 0; i < count; ++i) array.host()[i] = make(i);
    array.upload();
    return array;
  }

  /// Uniform from `low` to `high`, and the same in every run with the same `--seed`.
  static Array random(Trial& trial, std::uint64_t count, T low, T high) {
    if (!(low <= high)) throw UsageError("a random array's lower bound is above its upper one");
    using Integers =
        std::uniform_int_distribution<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;
    std::conditional_t<std::is_integral_v<T>, Integers, std::uniform_real_distribution<T>> values(low, high);
    std::mt19937_64 engine(trial.next_seed());
    return generate(trial, count, [&](std::uint64_t) { return static_cast<T>(values(engine)); });
  }

  [[nodiscard]] std::uint64_t size() const { return device_.size / sizeof(T); }
  [[nodiscard]] View device() const { return device_; }
  [[nodiscard]] std::span<T> host() const { return {reinterpret_cast<T*>(host_.data()), size()}; }
  T operator[](std::uint64_t index) const { return host()[index]; }

  /// These block.
  void upload() const { move(host_, device_); }
  void download() const { move(device_, host_); }

  /// Each element on the device equals `reference(i)`. The twin on the host is left as it is.
  template <typename Reference>
  void expect_equal(Reference reference) const {
    expect(reference, [](T found, auto expected) { return found == static_cast<T>(expected); });
  }

  /// The same within a tolerance. A NaN is never near.
  template <typename Reference>
  void expect_near(Reference reference, Tolerance tolerance = {}) const {
    expect(reference, [&](double found, double expected) {
      return found == expected ||
             (std::isfinite(expected) &&
              std::abs(found - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected));
    });
  }

 private:
  Array(Trial& trial, View device)
      : trial_(&trial), device_(device), host_(trial.scratch(MemoryKind::pageable, device.size)) {}

  static std::uint64_t bytes_of(std::uint64_t count) {
    if (count > std::numeric_limits<std::uint64_t>::max() / sizeof(T))
      throw OutOfMemory("the array is beyond any memory");
    return count * sizeof(T);
  }

  void move(View source, View target) const {
    trial_->queue().copy(source, target);
    trial_->queue().finish();
  }

  template <typename Reference, typename Agree>
  void expect(Reference const& reference, Agree const& agree) const {
    trial_->expect([&] {
      Array const found(*trial_, device_);
      found.download();
      for (std::uint64_t i = 0; i < size(); ++i) {
        if (agree(found[i], reference(i))) continue;
        std::ostringstream message;
        message.precision(sizeof(T) > 4 ? 17 : 9);
        message << "wrong data at element " << i << " of " << size();
        if constexpr (std::is_arithmetic_v<T>) message << ": expected " << +reference(i) << ", found " << +found[i];
        auto const bytes = std::as_bytes(found.host().subspan(i, 1));
        if (std::ranges::count(bytes, poison) == std::ssize(bytes)) message << " (never written?)";
        throw WrongData(message.str());
      }
    });
  }

  Trial* trial_;
  View device_;
  View host_;
};

}  // namespace ferry
