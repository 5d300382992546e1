#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/strings.hpp"

namespace ferry {

/// Calls `take(number, line)` for each line that isn't blank. Runs of blanks in it are one space, and its ends have
/// none.
template <typename Take>
void for_each_line(std::string_view text, Take take) {
  std::string line;
  for (std::size_t number = 1; !text.empty(); ++number) {
    auto const end = std::min(text.find('\n'), text.size());
    line.clear();
    for (std::size_t i = 0; i < end; ++i) {
      bool const no_break = text.substr(i, 2) == "\xC2\xA0";  // from a web page
      bool const blank = no_break || text[i] == ' ' || text[i] == '\t';
      if (!blank || !line.ends_with(' ')) line += blank ? ' ' : text[i];
      if (no_break) ++i;
    }
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!trim(line).empty()) take(number, trim(line));
  }
}

/// Takes `prefix` off the line, if it starts with that.
inline bool consume(std::string_view& line, std::string_view prefix) {
  if (!line.starts_with(prefix)) return false;
  line.remove_prefix(prefix.size());
  return true;
}

}  // namespace ferry
