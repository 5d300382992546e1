#pragma once

#include <functional>
#include <string>

#include <ferry/files.hpp>

#include "device/identity.hpp"

namespace ferry {

/// Makes "cuda:0" "LABEL/cuda:0" throughout. `label_of` gives it back.
void label_devices(Report& report, std::string const& label);

/// Hands over each run that `merge` put into the report, with its devices' ids as they are there.
void for_each_merged_run(Report const& report, std::function<void(Report const&)> const& take);

}  // namespace ferry
