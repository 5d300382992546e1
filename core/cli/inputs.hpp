#pragma once

#include "cli/outputs.hpp"

namespace ferry {

/// What becomes of a folder that is empty, or has a file that can't be read. Judged, such a file is an unfinished run.
enum class Gaps { refused, judged };

/// Hands over each run in these files and folders, with the name of its file, one at a time. Throws UsageError for a
/// file that can't be read, or that one of `outputs` would replace. In a folder, it passes over the verdicts and
/// reports that Ferry wrote, and other programs' .out files, with a note.
void read_inputs(Arguments const& paths, Outputs const& outputs,
                 std::function<void(std::string const& file, Report run)> const& take, Gaps gaps = Gaps::refused);

/// The same, all at once.
std::vector<Report> read_inputs(Arguments const& paths, Outputs const& outputs);

}  // namespace ferry
