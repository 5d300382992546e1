#pragma once

#include <ferry/case.hpp>

namespace ferry::suites {

Case peer_copy();

}  // namespace ferry::suites
