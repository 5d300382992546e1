#include "common/frames.hpp"

#include <cstdlib>
#include <sstream>

namespace ferry::trace {

std::string encode_stack(RawStack const& stack) {
  std::string text;
  auto const write = [&](std::string const& field) { text += field.substr(0, field.find('\0')) + '\0'; };
  write(stack.library);
  write(stack.copier);
  for (auto const& frame : stack.frames) {
    for (auto const& field : {frame.function, frame.file, std::to_string(frame.number)}) write(field);
  }
  return text;
}

RawStack decode_stack(std::string_view text) {
  std::istringstream fields{std::string(text)};
  auto const read = [&](std::string& field) { return static_cast<bool>(std::getline(fields, field, '\0')); };

  RawStack stack;
  read(stack.library);
  read(stack.copier);
  RawFrame frame;
  for (std::string number; read(frame.function) && read(frame.file) && read(number);) {
    frame.number = std::strtoull(number.c_str(), nullptr, 10);
    stack.frames.push_back(frame);
  }
  return stack;
}

}  // namespace ferry::trace
