#pragma once

#include <atomic>
#include <string_view>

#include "common/driver_copy.hpp"

namespace ferry::trace {

/// Null until boost's library has started. A program may bind the driver's calls before that.
inline std::atomic<Reroute*> reroute = nullptr;

/// What the program is to get for the driver's exported function of that name. For most it is `own` itself.
void* stand_in_for(std::string_view name, void* own);

}  // namespace ferry::trace
