#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

struct backtrace_state;

namespace ferry {

/// What is not known is empty, or 0.
struct SourceFrame {
  std::string function{};
  std::string file{};
  std::uint64_t line = 0;
  std::uint64_t offset = 0;  ///< into the function, where there is no line
};

/// Reads programs' and libraries' symbols and debugging information.
class Symbols {
 public:
  /// From the innermost of the functions that are inlined there. There is at least one.
  std::vector<SourceFrame> at(std::string const& binary, std::uint64_t address);

 private:
  struct Binary {
    backtrace_state* state = nullptr;
    std::uintptr_t base = 0;
  };

  std::map<std::string, Binary> binaries_;
};

}  // namespace ferry
