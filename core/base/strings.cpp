#include "base/strings.hpp"

#include <algorithm>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace ferry {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (true) {
    auto const end = text.find(separator);
    pieces.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks{" \t\r\n\0", 5};
  auto const first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (auto& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string printable(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string result;
  for (auto const* next = text.begin(); next != text.end();) {
    auto const* const start = next;
    auto const point = utf::utf_traits<char>::decode(next, text.end());
    if (point == utf::illegal || point == utf::incomplete) {
      result += '?';
      next = start + 1;
    } else {
      result += point < ' ' || (point >= 0x7F && point < 0xA0) ? " " : std::string_view(start, next);
    }
  }
  return result;
}

std::string counted(std::uint64_t count, std::string const& one, std::string const& many) {
  return fmt::format("{} {}", count, count == 1 ? one : (many.empty() ? one + 's' : many));
}

std::size_t display_width(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; }));
}

}  // namespace ferry
