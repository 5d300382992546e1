#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

/// The pieces between separators, trimmed. Empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
/// ASCII only, whatever the locale.
std::string lower(std::string_view text);

/// Control characters become spaces, so that a name or reason can't drive a terminal or break a row. Bytes that are
/// not UTF-8 become question marks.
std::string printable(std::string_view text);
/// In code points of UTF-8.
std::size_t display_width(std::string_view text);

/// A path as messages name it: "-" is standard input.
inline std::string input_name(std::string const& path) { return path == "-" ? "standard input" : path; }

/// "1 device", "2 devices".
std::string counted(std::uint64_t count, std::string const& one, std::string const& many = {});

}  // namespace ferry
