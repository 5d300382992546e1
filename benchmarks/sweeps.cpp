// The doctor's tests of memory, beside memory:triad and another tester.

#include <cstdlib>

#include <fmt/format.h>

#include <ferry/run.hpp>
#include <ferry/suites.hpp>

#include "base/quantity.hpp"
#include "paired.hpp"
#include "results/statistics.hpp"
#include "subjects.hpp"
#include "suites/sweeps/held_memory.hpp"

namespace ferry::bench {
namespace {

/// Takes the memory, sweeps it and frees it. Returns the GB/s of the sweeping alone.
double sweep(Device& device, std::vector<suites::Pass> const& passes) {
  Heartbeat heartbeat;
  auto const queue = device.make_queue();
  suites::HeldMemory memory(device, *queue, false, heartbeat);
  return memory.take_all_through(passes);
}

double triad_rate(std::shared_ptr<Device> const& device) {
  std::string const size = device->info().kind == DeviceKind::gpu ? "3GiB" : "256MiB";
  return run(suites::everything(), device, {{"memory:triad"}, {{"size", size}}}).at(0).gb_per_s().value_or(0);
}

}  // namespace

doc::Table sweeps(Setup const& setup) {
  auto& device = *setup.device;
  auto every_kind = suites::thorough_passes(1, 0);
  every_kind.emplace_back();
  auto const figures =
      alternate({[&] { return sweep(device, suites::quick_passes(1)); }, [&] { return triad_rate(setup.device); },
                 [&] { return time_calls(1, [&] { sweep(device, every_kind); }); }},
                setup.rounds);

  doc::Table table{{{"job"}, {"Ferry"}, {"baseline"}, {"ratio"}}};
  table.rows.push_back({"the plain doctor's GB/s, over memory:triad's", format_figure(median(figures[0])),
                        format_figure(median(figures[1])), ratio(figures[0], figures[1])});
  table.rows.push_back({"every kind of pattern", typical_time(figures[2]), "", ""});
  for (auto const& command : setup.operands) {
    int status = 0;
    auto const time = time_calls(1, [&] { status = std::system(command.c_str()); });  // NOLINT(cert-env33-c)
    std::string const at_least = status == 0 ? "" : "unfinished after ";
    table.rows.push_back({command, "", at_least + typical_time({time}), format_figure(time / median(figures[2]))});
  }
  return table;
}

}  // namespace ferry::bench
