#pragma once

#include <map>
#include <string>

namespace ferry::fuzz {

/// Each gives any bytes to one of the project's parsers, and puts what it accepts to use. A UsageError is a right
/// answer; anything else that escapes is a fault. Their names are those of the folders in corpus/.
std::map<std::string, void (*)(std::string const&)> const& targets();

}  // namespace ferry::fuzz
