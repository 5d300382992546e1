#pragma once

#include "common/frames.hpp"

namespace ferry::trace {

/// The innermost few of the frames that the user wrote. Where all the code is installed, they are the application's,
/// and else the framework's.
std::vector<RawFrame> users_frames(std::vector<RawFrame> frames);

}  // namespace ferry::trace
