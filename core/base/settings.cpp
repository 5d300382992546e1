#include "base/settings.hpp"

#include <cstdlib>
#include <fstream>

#include "base/quantity.hpp"
#include "base/strings.hpp"

namespace ferry {

std::string environment_variable(char const* name) {
  auto const* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string first_line(std::filesystem::path const& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return std::string(trim(line));
}

std::string word_after(std::filesystem::path const& file, std::string_view key) {
  std::ifstream in(file);
  for (std::string word; in >> word;) {
    if (word == key && in >> word) return word;
  }
  return {};
}

std::optional<std::uint64_t> number_after(std::filesystem::path const& file, std::string_view key) {
  return parse_digits(word_after(file, key));
}

}  // namespace ferry
