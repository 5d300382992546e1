#pragma once

#include "analysis/compare/pairing.hpp"

namespace ferry {

/// A machine's drift from run to run hits all rows alike, and can hide a change in one of them.
///
/// For each match: its shift in log time beyond that of the other rows, where that is significant among `rows`
/// judged rows, and otherwise 0. It needs three runs in A, and three rows that every run measured.
std::vector<double> shifts_beyond_drift(std::vector<Match> const& matches, std::size_t runs_a, std::size_t runs_b,
                                        std::size_t rows);

}  // namespace ferry
