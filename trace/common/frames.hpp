#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::trace {

/// A frame as the traced process knows it. One of Python has a function, and one of machine code has none.
struct RawFrame {
  std::string function{};
  std::string file{};        ///< the script, or the program or library
  std::uint64_t number = 0;  ///< the line, or the call's address in that file
};

/// The last two are as in a CallSite. Of machine code, the process knows only whether a copy is Ferry's.
struct RawStack {
  std::vector<RawFrame> frames{};
  std::string library{};
  std::string copier{};
};

/// For the ledger, and back.
std::string encode_stack(RawStack const& stack);
RawStack decode_stack(std::string_view text);

}  // namespace ferry::trace
