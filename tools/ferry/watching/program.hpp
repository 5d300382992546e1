#pragma once

#include <map>

#include <ferry/error.hpp>

#include "cli/flags.hpp"
#include "tools/ferry/watching/child.hpp"

// The user's program, under `ferry trace` or `ferry boost`.

namespace ferry {

/// Hands the flags their values, and returns the program with its arguments. It starts after `--`, or else at the first
/// word that is no flag. Returns nothing if it has answered `--help` or `--version`. Throws UsageError.
std::optional<Arguments> parse_program(Arguments const& arguments, Syntax const& syntax);

/// The variables that put one of Ferry's libraries into a program and its children.
class Injection {
 public:
  /// Preloads the library, and makes it an OpenCL layer. Throws Error if it isn't installed.
  explicit Injection(std::string const& library_name);

  [[nodiscard]] std::string const& library() const { return library_; }
  /// Also gives the dynamic linker this auditor. Throws Error if it isn't installed.
  void audit_with(std::string const& library_name);
  void set(std::string const& name, std::string const& value) { variables_[name] = value; }
  [[nodiscard]] std::map<std::string, std::string> const& variables() const { return variables_; }

 private:
  void append(char const* name, std::string const& value);

  std::string library_;
  std::map<std::string, std::string> variables_;
};

/// The program could not be started.
class NotStarted : public Error {
 public:
  NotStarted(std::string const& program, int error);
  /// As a shell has it.
  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

/// Throws NotStarted.
ChildProcess start_program(Arguments command, Injection const& injection);

/// For those that a program leaves behind, such as Python's helpers, which end a moment after it.
inline constexpr Seconds time_for_descendants{2};

}  // namespace ferry
