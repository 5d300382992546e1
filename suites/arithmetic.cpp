#include <fmt/format.h>

#include <ferry/suites.hpp>

#include "matrix/matrix.hpp"
#include "patterns.hpp"
#include "shapes.hpp"
#include "units/multiply_adds.hpp"

namespace ferry::suites {
namespace {

/// The same on every device, so that results can be compared by their times.
constexpr std::uint64_t operations_in_step = 1U << 23U;

void multiply_add(Trial& trial) {
  auto& device = trial.device();
  MultiplyAdds work(device, parse_name<NumberType>("type", trial.choice("type")));
  work.renew(trial.next_seed());
  auto const given = trial.scratch(MemoryKind::device, work.operands().size);
  trial.queue().copy(work.operands(), given);
  trial.queue().finish();

  auto const sums = trial.destination(MemoryKind::device, work.output_bytes());
  auto const calculate = [&](Queue& queue, std::uint64_t rounds) { work.launch(queue, given, sums, rounds); };
  auto const rounds = enough_repeats(trial, calculate, MultiplyAdds::most_rounds, long_parallel_launch(device));

  trial.measure({.steps = work.operations(rounds) / operations_in_step,
                 .never_blocks = true,
                 .prepares = true,
                 .operations = operations_in_step},
                [&](Queue& queue) { calculate(queue, rounds); });
  trial.expect([&] { work.check(download<std::byte>(trial.queue(), sums), rounds); });
}

/// Half the working set is read, and half is written.
void mixed(Trial& trial) {
  constexpr std::uint64_t floats_in_run = 128;  // what the widest kernel takes at once
  auto const count = trial.number("size") / 8 / floats_in_run * floats_in_run;
  if (count == 0) throw Unsupported(fmt::format("it needs a size of at least {} bytes", 8 * floats_in_run));
  auto const intensity = trial.number("intensity");
  auto const home = trial.memory_kind();
  bool const travels = home != MemoryKind::device;
  auto& queue = trial.queue();

  Spaced const source{trial.scratch(MemoryKind::device, 4 * count), count};
  Spaced const target{trial.destination(MemoryKind::device, 4 * count), count};
  Formula const formula{.seed = trial.next_seed(), .shift = static_cast<float>(2 * intensity)};
  writing_whole_numbers(trial.device(), source, formula.seed)(queue);
  auto const input = travels ? trial.scratch(home, 4 * count) : View{};
  auto const output = travels ? trial.destination(home, 4 * count) : View{};
  if (travels) {
    queue.copy(source.view, input);
    queue.fill(source.view, poison);
  }

  auto const& kernel = trial.device().kernel("compute_mixed");
  auto const threads = count / (is_cpu(trial.device()) ? floats_in_run : 8);
  trial.measure({.bytes = 8 * count,
                 .never_blocks = home != MemoryKind::pageable,
                 .prepares = true,
                 .operations = 8 * count * intensity},
                [&](Queue& timed) {
                  if (travels) timed.copy(input, source.view);
                  timed.launch(kernel, kernel.grid_for(threads),
                               {source.view, target.view, threads, intensity, MultiplyAdds::factors[0],
                                MultiplyAdds::factors[1]});
                  if (travels) timed.copy(target.view, output);
                });
  // What counts is what came back.
  if (travels) {
    queue.fill(target.view, poison);
    queue.copy(output, target.view);
  }
  expect_formula(trial, target, formula);
}

}  // namespace

std::vector<Case> arithmetic() {
  Axis const type{"type", Axis::Kind::choice, "fp16,fp32,fp64,int32", {"fp16", "fp32", "fp64", "int32"}};
  Axis const intensity{.name = "intensity", .defaults = "1..256:x4", .maximum = 65536};
  return {
      {.name = "compute:fma",
       .run = multiply_add,
       .axes = {type},
       .summary = "Chains of multiply-adds, in registers.",
       .clock = Clock::device},
      {.name = "compute:mixed",
       .run = mixed,
       .axes = {Axis::bytes("size", "256MiB"), intensity, Axis::choice("memory", {"device", "pinned", "pageable"})},
       .summary = "Floats are read, get so many operations a byte, and are written. From host memory, they are also "
                  "sent over and back.",
       .clock = Clock::device},
      matrix_case(),
  };
}

}  // namespace ferry::suites
