#pragma once

#include "batch.hpp"

namespace ferry::python {

/// Adds the pairs of one `copy` that are direct, or for PyTorch. For each other one, it gives its index and its two
/// regions, of which that of a tensor may be None.
///
/// The pairs move together, so none may write what another reads or writes. Of pairs with the same target, as tied
/// weights are, the last is kept. For any other overlap it throws UsageError, with the paths from `path_of(index)`.
/// Where gaps, or a tensor that can't be read, leave that in doubt, it adds nothing and gives None: the pairs must then
/// go one by one.
nanobind::object add_pairs(Batch& batch, nanobind::list const& sources, nanobind::list const& targets,
                           nanobind::handle path_of);

/// Whether no target can have a byte in common with a source or another target. One that is unknown may.
bool are_apart(std::vector<std::optional<Region>> const& sources, std::vector<std::optional<Region>> const& targets);

}  // namespace ferry::python
