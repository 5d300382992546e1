#pragma once

#include <ferry/comparison.hpp>

namespace ferry {

/// The side, with a result for each load of each burn-in, such as "burn-in:memory". If it has a burn-in, its runs are
/// copies, which `comparison` keeps.
Side with_burn_in_rows(Side side, Comparison& comparison);

}  // namespace ferry
