#include "results/labels.hpp"

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/strings.hpp"

namespace ferry {

void add_label(std::map<std::string, std::string>& labels, std::string const& text) {
  auto const refuse = [&](std::string_view why) {
    throw UsageError(fmt::format("--label '{}' {}", printable(text), why));
  };
  auto const equals = text.find('=');
  if (equals == std::string::npos) refuse("must be NAME=VALUE, such as driver=580");
  std::string const name(trim(std::string_view(text).substr(0, equals)));
  std::string const value(trim(std::string_view(text).substr(equals + 1)));
  if (name.empty()) refuse("has no name; write NAME=VALUE, such as driver=580");
  // As a rule a shell's variable was not set, and the run would be tagged with nothing.
  if (value.empty()) refuse("has no value; write NAME=VALUE, such as driver=580");
  if (printable(name) != name || printable(value) != value) refuse("must be one line of UTF-8 text");

  auto const& kept = labels.try_emplace(name, value).first->second;
  if (kept != value) refuse(fmt::format("contradicts the earlier {}={}", name, kept));
}

}  // namespace ferry
