#pragma once

#include <string>

#include <ferry/files.hpp>

namespace ferry {

/// Makes "cuda:0" "LABEL/cuda:0" throughout.
void label_devices(Report& report, std::string const& label);

}  // namespace ferry
