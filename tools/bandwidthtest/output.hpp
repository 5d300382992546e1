#pragma once

#include <ferry/results.hpp>

#include "request.hpp"

namespace ferry::bandwidthtest {

/// Every size was measured on every device, and its data checked.
bool passed(Report const& report);

/// The lines that scripts written for NVIDIA's sample look for.
std::string render_output(Request const& request, Report const& report);

}  // namespace ferry::bandwidthtest
