#pragma once

#include "common/frames.hpp"

namespace ferry::trace {

/// It keeps the innermost few of the frames that the user wrote. Where all the code is installed, they are the
/// application's, and else the framework's.
RawStack python_site(std::vector<RawFrame> frames);

}  // namespace ferry::trace
