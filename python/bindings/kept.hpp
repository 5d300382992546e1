#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "layout.hpp"

// What the bindings look up in Python once, since a list may hold thousands of arrays.

namespace ferry::python {

/// It is never freed, since Python may have ended by then. Nor does it have a lock, as a function's static variable
/// has: the thread that makes it may give the GIL to one that would then wait for that lock.
template <typename Kept>
Kept& kept() {
  static Kept* one = nullptr;
  if (one == nullptr) one = new Kept;
  return *one;
}

inline nanobind::handle name_of(char const* text) { return PyUnicode_InternFromString(text); }

inline nanobind::object from_module(char const* module, char const* name) {
  return nanobind::module_::import_(module).attr(name);
}

/// Looks an element up once for each of a library's keys.
template <typename Key>
class Elements {
 public:
  /// `look_up` gives the element, or None. `holder` keeps the key's meaning.
  template <typename LookUp>
  std::optional<Element> of(Key key, nanobind::handle holder, LookUp look_up) {
    if (auto const known = known_.find(key); known != known_.end()) return known->second.second;
    nanobind::object const type = look_up();
    auto element = type.is_none() ? std::nullopt : std::optional(Element(type));
    // NumPy makes some dtypes anew for each array.
    if (known_.size() > 256) known_.clear();
    known_.try_emplace(key, nanobind::borrow(holder), element);
    return element;
  }

 private:
  std::unordered_map<Key, std::pair<nanobind::object, std::optional<Element>>> known_;
};

}  // namespace ferry::python
