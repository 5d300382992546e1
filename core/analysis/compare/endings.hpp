#pragma once

#include <ferry/comparison.hpp>

#include "analysis/compare/pairing.hpp"

namespace ferry {

/// Sets `of_runs` by how each side's runs ended, with a note for each that ended badly or has notes of its own.
void judge_endings(Comparison& comparison, std::vector<RunGroup> const& groups);

/// Says where logs of several hosts were taken as repeats of one.
void note_pooled_imports(Comparison& comparison);

}  // namespace ferry
