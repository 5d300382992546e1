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

Invocation invocation_of(std::string program, int argc, char const* const* argv) {
  Invocation invocation{std::move(program), {argv + std::min(argc, 1), argv + argc}, {}};
  for (int i = 0; i < argc; ++i) invocation.command += (i == 0 ? "" : " ") + shell_word(argv[i]);
  return invocation;
}

}  // namespace ferry
