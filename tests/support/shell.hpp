#pragma once

#include <nlohmann/json.hpp>

#include "support/folder.hpp"
#include "support/matchers.hpp"

namespace ferry::test {

struct Outcome {
  int code;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

inline std::ostream& operator<<(std::ostream& stream, Outcome const& outcome) {
  return stream << "exit " << outcome.code << '\n' << outcome.out << outcome.err;
}

/// Standard error holds the text.
Matcher<Outcome> Exits(int code, std::string const& message = "");

/// Variables that put tests/faults/layer.cpp under the command that follows.
std::string with_fault(std::string const& kind, int number);

/// Runs the programs as a user does, in an empty folder, with PoCL as the only device.
class Shell : public Test {
 protected:
  void SetUp() override;
  [[nodiscard]] Outcome sh(std::string const& command) const;

  Folder folder;
};

}  // namespace ferry::test
