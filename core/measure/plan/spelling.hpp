#pragma once

#include <string>
#include <vector>

#include <ferry/case.hpp>

namespace ferry {

/// The selection with its cases, axes and choices spelled as the group declares them. An exact spelling wins over one
/// in another letter case, and a name that is unknown stays as it is. Throws UsageError for one that could be several.
Selection as_declared(Group const& group, Selection const& selection);

/// Each once, over all the cases.
std::vector<std::string> axis_names(std::vector<Case const*> const& cases);
std::vector<std::string> axis_choices(std::vector<Case const*> const& cases, std::string const& axis_name);

/// Whether one of the names or globs matches exactly, or there is none.
bool is_selected(std::vector<std::string> const& patterns, std::string const& name);

/// Adds to an axis's list, so that the numbers on either side of the joint can't be taken for one.
void add_values(Selection& selection, std::string const& axis_name, std::string const& values);

}  // namespace ferry
