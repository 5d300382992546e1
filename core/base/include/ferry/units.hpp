#pragma once

#include <chrono>

namespace ferry {

using Nanoseconds = std::chrono::duration<double, std::nano>;
using Seconds = std::chrono::duration<double>;

}  // namespace ferry
