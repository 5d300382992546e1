#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <ferry/error.hpp>

#include "base/names.hpp"
#include "results/json.hpp"

namespace ferry {

/// A place in a JSON tree, which may be absent. A value of the wrong type throws UsageError that names the place.
/// A node must not outlive its parent.
class Node {
 public:
  explicit Node(Json const& root) : value_(&root) {}

  Node operator[](std::string_view key) const;
  explicit operator bool() const;

  /// Throws if it is absent.
  [[nodiscard]] Node const& required() const;
  [[noreturn]] void refuse(std::string const& cause) const;

  // What is absent is empty, or false.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::optional<std::uint64_t> count() const;
  [[nodiscard]] std::optional<double> number() const;
  /// A time or a rate, which is above 0.
  [[nodiscard]] std::optional<double> figure() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] bool is_text() const;
  /// One of an enum's names.
  template <typename Enum>
  [[nodiscard]] std::optional<Enum> named() const {
    if (!*this) return std::nullopt;
    auto const name = text();
    try {
      return parse_name<Enum>("value", name);
    } catch (UsageError const& error) {
      refuse(error.what());
    }
  }

  void each_item(std::function<void(Node const&)> const& visit) const;
  void each_member(std::function<void(std::string const& key, Node const&)> const& visit) const;

 private:
  Node(Json const* value, Node const& parent, std::string_view key, std::size_t index = 0)
      : value_(value), parent_(&parent), key_(key), index_(index) {}
  [[nodiscard]] std::string path() const;
  /// Whether it is present.
  bool expect(bool (Json::*is)() const, char const* what) const;

  Json const* value_;
  Node const* parent_ = nullptr;
  std::string_view key_;  ///< empty for an item of a list
  std::size_t index_ = 0;
};

}  // namespace ferry
