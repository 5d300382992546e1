#pragma once

#include "inside/opencl/layer.hpp"
#include "reroute/booster.hpp"

namespace ferry::trace {

/// For the queue's device and context. Null once the program has released that context.
std::shared_ptr<Booster> booster_for(cl_command_queue queue);

/// Sets the calls by which the program holds contexts. A Booster holds one too, and must go when the program lets go.
void follow_contexts(cl_icd_dispatch& calls);

}  // namespace ferry::trace
