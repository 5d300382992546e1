#pragma once

#include <string>

namespace ferry {

/// Inside a catch block: the message of what was thrown, whatever its type. A thread's cancellation goes on.
std::string describe_thrown();

}  // namespace ferry
