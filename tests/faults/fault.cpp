#include "fault.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

namespace ferry::test {

Fault::Fault(char const* variable) {
  char const* const text = std::getenv(variable);
  if (text == nullptr) return;
  text_ = text;
  std::istringstream fields(text_);
  std::getline(fields, kind_, ':');
  fields >> number_;
  fields.ignore();
  fields >> call_;
}

bool Fault::strikes(std::string_view kind, std::string_view call) {
  if (kind != kind_) return false;
  bool const lasts = kind == "lose" || kind == "slow" || kind == "serial" || kind == "radeon";
  bool const repeats = kind == "fewer" || kind == "less" || kind == "skew" || kind == "stick";
  bool const has_struck = number_ != 0 && counted_ >= number_;
  if (has_struck) return lasts || (repeats && call == call_);
  if (!call_.empty() && call != call_) return false;
  // How often a program polls depends on timing, and a counting run must hold for the next run too.
  if (call == "clGetEventInfo" && has_polled_.exchange(true)) return false;

  bool const now = ++counted_ == number_;
  if (now || number_ == 0) log(call);
  return now;
}

void Fault::log(std::string_view call) const {
  auto const line = "fault " + text_ + ' ' + std::string(call) + '\n';
  if (char const* const file = std::getenv("FERRY_FAULT_LOG")) {
    std::ofstream(file, std::ios::app) << line;
  } else {
    std::cerr << line;
  }
}

}  // namespace ferry::test
