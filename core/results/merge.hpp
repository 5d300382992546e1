#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ferry/files.hpp>

#include "device/identity.hpp"
#include "results/dates.hpp"

namespace ferry {

/// Makes "cuda:0" "LABEL/cuda:0" throughout. `label_of` gives it back.
void label_devices(Report& report, std::string const& label);

struct SavedRun {
  Report report;
  std::string file{};
  std::optional<Moment> file_time{};
};

/// Undoes `merge`. Whatever a program has added to the report since comes last, with no file.
std::vector<SavedRun> unmerge(Report const& report);

}  // namespace ferry
