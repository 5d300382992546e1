#include "common/frames.hpp"

#include <cstdlib>
#include <sstream>

namespace ferry::trace {

std::string encode_frames(std::vector<RawFrame> const& frames) {
  std::string text;
  for (auto const& frame : frames) {
    for (auto const& field : {frame.function, frame.file, std::to_string(frame.number)}) {
      text += field.substr(0, field.find('\0'));
      text += '\0';
    }
  }
  return text;
}

std::vector<RawFrame> decode_frames(std::string_view text) {
  std::istringstream fields{std::string(text)};
  auto const read = [&](std::string& field) { return static_cast<bool>(std::getline(fields, field, '\0')); };

  std::vector<RawFrame> frames;
  RawFrame frame;
  for (std::string number; read(frame.function) && read(frame.file) && read(number);) {
    frame.number = std::strtoull(number.c_str(), nullptr, 10);
    frames.push_back(frame);
  }
  return frames;
}

}  // namespace ferry::trace
