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

/// For the ledger, and back.
std::string encode_frames(std::vector<RawFrame> const& frames);
std::vector<RawFrame> decode_frames(std::string_view text);

}  // namespace ferry::trace
