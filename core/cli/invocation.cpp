#include "cli/invocation.hpp"

#include <algorithm>

namespace ferry {
namespace {

std::string shell_word(std::string const& word) {
  if (!word.empty() && word.find_first_of(" \t\n*?[]{}()<>|&;$`\\\"'#~!") == std::string::npos) return word;
  std::string quoted;
  for (char const c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return '\'' + quoted + '\'';
}

}  // namespace

std::string shell_words(Arguments const& words) {
  std::string text;
  for (auto const& word : words) text += (text.empty() ? "" : " ") + shell_word(word);
  return text;
}

Invocation invocation_of(std::string program, int argc, char const* const* argv) {
  return {std::move(program), {argv + std::min(argc, 1), argv + argc}, shell_words({argv, argv + argc})};
}

}  // namespace ferry
