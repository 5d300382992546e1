#pragma once

#include "cli/flags.hpp"

namespace ferry {

/// Turns the flags of jaybeams' bm_copy_buffer into Ferry's, and leaves the rest as they are. Throws UsageError.
Arguments translate_jaybeams(Arguments const& arguments);
std::string jaybeams_help();

}  // namespace ferry
