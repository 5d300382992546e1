#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/descriptors.hpp"

namespace ferry {

namespace exit_code {
inline constexpr int ok = 0;
inline constexpr int failed = 1;
inline constexpr int usage = 2;
inline constexpr int nothing = 3;
inline constexpr int signal_base = 128;
}  // namespace exit_code

/// To standard output, unbuffered. Throws Error if it can't be written.
void print(std::string_view text);
/// A line on standard error.
void note(std::string_view text);
/// The same, but dropped if nobody reads standard error, for a thread that must not wait.
void note_unless_stalled(std::string_view text);
/// False for a pipe or file, and where TERM says so.
bool is_terminal(int descriptor);
/// Also false where NO_COLOR is set.
bool wants_colour(int descriptor);

/// Runs a program's body, and turns an exception into a message and an exit code.
int guarded(std::string const& program, std::function<int()> const& body);

}  // namespace ferry
