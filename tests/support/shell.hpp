#pragma once

#include <nlohmann/json.hpp>

#include "support/folder.hpp"
#include "support/matchers.hpp"

namespace ferry::test {

struct Outcome {
  int code;
  std::string out;
  std::string err;
  std::string fault_log{};

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
  /// Those that a fault struck, or in a counting run those that it could have.
  [[nodiscard]] std::vector<std::string> fault_calls() const;
};

inline std::ostream& operator<<(std::ostream& stream, Outcome const& outcome) {
  return stream << "exit " << outcome.code << '\n' << outcome.out << outcome.err << outcome.fault_log;
}

/// Standard error holds the text.
Matcher<Outcome> Exits(int code, std::string const& message = "");

/// Variables that put a fault (tests/faults/fault.hpp) under the command that follows. It strikes the `number`th OpenCL
/// call, or the `number`th of those named `call`.
std::string with_fault(std::string const& kind, std::size_t number, std::string const& call = "");

/// The same for a counting run, in which it never strikes.
inline std::string counting(std::string const& kind) { return with_fault(kind, 0); }

/// Runs the programs as a user does, in an empty folder, with PoCL as the only device.
class Shell : public Test {
 protected:
  void SetUp() override;
  /// Fails the test if the command has a fault that doesn't strike.
  [[nodiscard]] Outcome sh(std::string const& command) const;
  /// The same, for a caller that deals with such a fault.
  [[nodiscard]] Outcome try_sh(std::string const& command) const;

  Folder folder;
};

}  // namespace ferry::test
