// The measurements behind docs/performance.md. Each subject prints a Markdown table.

#include <fmt/format.h>

#include "base/limits.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "results/describe.hpp"
#include "subjects.hpp"

namespace ferry::bench {
namespace {

Command subject(std::string const& name, std::string const& summary, doc::Table (*measure)(Setup const&)) {
  return {name, summary, [=](Invocation const& call) {
            Setup setup;
            std::string which;
            Flags const flags{
                {"device", "WHICH", "by default the best", [&](std::string const& text) { which = text; }},
                {"rounds", "N", "of alternation; an interval needs 6 (11)",
                 [&](std::string const& text) { setup.rounds = parse_quantity("--rounds", text, 1, 1000); }}};
            auto const operands = parse_arguments(call.arguments, {call.program, summary, flags, "[OPERAND...]"});
            if (!operands) return exit_code::ok;
            setup.operands = *operands;
            setup.device = open_device(which);
            auto const title = fmt::format("{}: {}, {} CPUs", name, describe(setup.device->info()), usable_cpus());
            auto const table = measure(setup);
            if (!table.rows.empty()) print(render_markdown({doc::Heading{title}, table}) + '\n');
            return exit_code::ok;
          }};
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  using namespace ferry::bench;
  return ferry::dispatch(
      ferry::invocation_of("ferry-bench", argc, argv),
      {.summary = "The measurements behind docs/performance.md.",
       .commands = {
           subject("overhead", "Ferry's figures beside bare API loops", overhead),
           subject("runner", "the runner's own cost", runner_cost),
           subject("peer", "Ferry beside the nvbandwidth whose path is the operand", nvbandwidth),
           subject("texture", "texture copies beside the driver's copy", texture),
           subject("transfer", "ferry::Transfer beside the driver", transfer),
           subject("sizes", "the same, at every size from 1 B to 1 GiB", transfer_sizes),
           subject("workloads", "Transfer on lists, files and new memory", workloads),
           subject("overlap", "asynchronous copies beside compute", overlap),
           subject("pageable", "Transfer's side of benchmarks/pytorch.py", pageable_on_request),
           subject("cost", "the cost model beside measurements", cost),
           subject("offload", "the offload model beside compute:mixed", offload),
           subject("sweeps", "the doctor's tests of memory, beside the commands that are its operands", sweeps),
           {"burdened", "ferry run with extra work, for benchmarks/programs.py", run_burdened},
           subject("tuning", "staging under each operand, such as threads=8,share=64K", tuning)}});
}
