#pragma once

#include <string>
#include <string_view>

namespace ferry {

/// Of a file, or of standard input for "-". Throws UsageError, which gives the cause and not the name.
std::string read_bytes(std::string const& path);
/// By its byte-order mark.
bool is_utf16(std::string_view bytes);
bool is_compressed(std::string_view bytes);
/// As a terminal would show it: UTF-8 with plain line ends, and without a byte-order mark or colour codes.
std::string as_text(std::string bytes);

}  // namespace ferry
