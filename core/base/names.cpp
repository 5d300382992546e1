#include "base/names.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include <ferry/error.hpp>

#include "base/strings.hpp"

namespace ferry {

void refuse_choice(std::string_view what, std::string_view text, std::vector<std::string> const& choices) {
  throw UsageError(fmt::format("unknown {} '{}'; choose from {}", what, text, fmt::join(choices, ", ")));
}

std::optional<std::string> find_choice(std::string_view what, std::string_view text,
                                       std::vector<std::string> const& choices) {
  auto const typed = trim(text);
  if (std::ranges::count(choices, typed) != 0) return std::string(typed);
  auto alike = choices;
  std::erase_if(alike, [&](std::string const& choice) { return lower(choice) != lower(typed); });
  if (alike.empty()) return std::nullopt;
  if (alike.size() == 1) return alike.front();
  throw UsageError(
      fmt::format("the {} '{}' could be {}; spell it as one of them", what, text, fmt::join(alike, " or ")));
}

std::string choose(std::string_view what, std::string_view text, std::vector<std::string> const& choices) {
  if (auto const choice = find_choice(what, text, choices)) return *choice;
  refuse_choice(what, text, choices);
}

}  // namespace ferry
