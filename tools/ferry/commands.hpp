#pragma once

#include "cli/invocation.hpp"

namespace ferry {

/// Each returns an exit code, or throws what `guarded` turns into one.
int devices_command(Invocation const& invocation);
int report_command(Invocation const& invocation);
int compare_command(Invocation const& invocation);
int history_command(Invocation const& invocation);
int doctor_command(Invocation const& invocation);
int trace_command(Invocation const& invocation);
int boost_command(Invocation const& invocation);

}  // namespace ferry
