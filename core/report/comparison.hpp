#pragma once

#include <ferry/comparison.hpp>

#include "report/document.hpp"
#include "report/wording.hpp"

namespace ferry {

/// The sides, the rows, and what differed.
Document summarise(Comparison const& comparison, RateUnit unit);
/// With the notes that qualify it.
Document verdict_on(Comparison const& comparison);
/// "fail: 1 slower, 3 same, at a threshold of 5%".
std::string describe(Comparison const& comparison);
std::string render_csv(Comparison const& comparison);

}  // namespace ferry
