#pragma once

#include <ferry/case.hpp>
#include <ferry/transfer.hpp>

#include "results/case_table.hpp"

namespace ferry::suites {

struct Ends {
  View source;
  View target;
};

/// A payload and a destination: one on the device, and one in the trial's kind of memory at `host_offset`.
Ends take_ends(Trial& trial, Direction direction, std::uint64_t size, std::uint64_t host_offset = 0,
               std::size_t device = 0);

/// The axis "method". The first is the default.
Axis method_axis(std::initializer_list<Method> methods);
Method method_of(Trial const& trial);

/// One contiguous copy by the method `driver`, `tuned`, `kernel` or `map`, at the trial's depth. `device` runs the
/// kernel.
Lane copy_lane(Trial& trial, Method method, Ends ends, std::size_t device = 0);

/// The trial's Transfer.
Transfer& transfer_of(Trial& trial);
/// Lets it tune itself to `copy`. Returns an operation that calls that, and has the result say where the Transfer kept
/// to the driver's call.
Operation noting_route(Trial& trial, std::function<Route(Queue&)> copy);

/// Copies in flight in a sample.
Axis depth_axis();

}  // namespace ferry::suites
