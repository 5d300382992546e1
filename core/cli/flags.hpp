#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/values.hpp"

namespace ferry {

using Arguments = std::vector<std::string>;

struct Flag {
  std::string name;
  std::string value;  ///< as the help shows it; empty for a switch
  std::string help;
  std::function<void(std::string const&)> take;
  std::vector<std::string> choices{};  ///< that a shell offers as its value; with none, it offers files
  bool sets_axis = false;              ///< the one of its name
};

using Flags = std::vector<Flag>;

Flags operator+(Flags first, Flags const& second);
/// The same flags, each of which also tells `watch` when it is given.
Flags watched(Flags flags, std::function<void(Flag const&, std::string const& value)> const& watch);

/// Every program answers these itself.
Flags common_flags();
inline constexpr char const* asks_for_man_page = "--help=man";
inline constexpr char const* asks_for_completion = "--help=bash";
bool asks_for_help_file(Arguments const& arguments);

struct Syntax {
  std::string program;
  std::string summary;
  Flags flags;
  std::string operands{};  ///< as the help shows them; empty if there may be none
  std::string epilogue{};  ///< follows the flags in the help

  [[nodiscard]] std::string usage() const;
};

/// Hands each flag its value, in order, and returns the operands. Returns nothing if it has answered `--help` or
/// `--version`. Throws UsageError.
std::optional<Arguments> parse_arguments(Arguments const& arguments, Syntax const& syntax);

}  // namespace ferry
