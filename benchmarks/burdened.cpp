#include <algorithm>

#include <ferry/suites.hpp>
#include <ferry/trial.hpp>

#include "base/quantity.hpp"
#include "cli/commands.hpp"
#include "subjects.hpp"

namespace ferry::bench {

int run_burdened(Invocation invocation) {
  if (invocation.arguments.empty()) throw UsageError("give the extra work in percent, and then the flags of ferry run");
  auto const percent = parse_quantity("the extra work", invocation.arguments.front(), 0, 1000);
  invocation.arguments.erase(invocation.arguments.begin());

  auto group = suites::everything();
  std::ranges::find(group.cases, "upload:aligned", &Case::name)->run = [=](Trial& trial) {
    auto const stated = trial.number("size");
    auto const size = stated + stated * percent / 100;
    auto const source = trial.payload(trial.memory_kind(), size);
    auto const target = trial.destination(MemoryKind::device, size);
    trial.measure({.bytes = stated}, [&](Queue& queue) { queue.copy(source, target); });
    trial.expect_equal(source, target);
  };
  return run_command(invocation, group);
}

}  // namespace ferry::bench
