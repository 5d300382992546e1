#include "results/readers/node.hpp"

#include <cmath>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "results/readers/formats.hpp"

namespace ferry {

Node::operator bool() const { return value_ != nullptr && !value_->is_null(); }

std::string Node::path() const {
  if (parent_ == nullptr) return {};
  auto const above = parent_->path();
  if (key_.empty()) return fmt::format("{}[{}]", above, index_);
  return fmt::format("{}{}{}", above, above.empty() ? "" : ".", key_);
}

void Node::refuse(std::string const& cause) const { throw UsageError(fmt::format("at {}: {}", path(), cause)); }

bool Node::expect(bool (Json::*is)() const, char const* what) const {
  if (*this && !(value_->*is)()) refuse(fmt::format("expected {}, found {:.40}", what, dump(*value_)));
  return static_cast<bool>(*this);
}

Node const& Node::required() const {
  if (!*this) refuse("this field is missing");
  return *this;
}

Node Node::operator[](std::string_view key) const {
  if (!expect(&Json::is_object, "an object")) return {nullptr, *this, key};
  auto const found = value_->find(key);
  return {found == value_->end() ? nullptr : &*found, *this, key};
}

std::string Node::text() const { return expect(&Json::is_string, "text") ? value_->get<std::string>() : ""; }
bool Node::flag() const { return expect(&Json::is_boolean, "true or false") && value_->get<bool>(); }
bool Node::is_text() const { return *this && value_->is_string(); }

std::optional<double> Node::number() const {
  return expect(&Json::is_number, "a number") ? std::optional(value_->get<double>()) : std::nullopt;
}

std::optional<std::uint64_t> Node::count() const {
  auto const value = number();
  if (!value) return std::nullopt;
  if (value_->is_number_unsigned()) return value_->get<std::uint64_t>();
  // Some tools write 4096 back as 4096.0.
  if (*value < 0 || *value > 0x1p63 || *value != std::floor(*value))
    refuse(dump(*value_) + " is no whole number from 0");
  return static_cast<std::uint64_t>(*value);
}

std::optional<double> Node::figure() const {
  auto const value = number();
  if (value && !plausible(*value)) refuse(dump(*value_) + " can't be a measurement");
  return value;
}

std::vector<std::string> Node::texts() const {
  std::vector<std::string> list;
  each_item([&](Node const& item) { list.push_back(item.text()); });
  return list;
}

void Node::each_item(std::function<void(Node const&)> const& visit) const {
  if (!expect(&Json::is_array, "a list")) return;
  for (std::size_t i = 0; i < value_->size(); ++i) visit(Node(&(*value_)[i], *this, {}, i).required());
}

void Node::each_member(std::function<void(std::string const&, Node const&)> const& visit) const {
  if (!expect(&Json::is_object, "an object")) return;
  for (auto member = value_->begin(); member != value_->end(); ++member) {
    if (Node const node(&*member, *this, member.key()); node) visit(member.key(), node);
  }
}

}  // namespace ferry
