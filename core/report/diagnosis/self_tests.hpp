#pragma once

#include <ferry/results.hpp>

#include "report/drawing/document.hpp"

namespace ferry {

/// What was found right in each device's memory and compute units.
Document list_self_tests(Report const& run);

}  // namespace ferry
