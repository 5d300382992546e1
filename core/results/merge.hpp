#pragma once

#include <string>
#include <vector>

#include <ferry/results.hpp>

namespace ferry {

/// Makes "cuda:0" "LABEL/cuda:0" throughout.
void label_devices(Report& report, std::string const& label);

/// Several runs, each with the name of its file, as one. Their devices are labelled by host, or else by file.
Report merge(std::vector<std::pair<std::string, Report>> runs);

}  // namespace ferry
