#include "matrix.hpp"

#include <numeric>

#include <fmt/ranges.h>

#include "architectures.hpp"
#include "device/kernel_errors.hpp"
#include "library_products.hpp"
#include "pacing.hpp"
#include "results/models.hpp"
#include "suites/shapes.hpp"

namespace ferry::suites {
namespace {

/// The same on every device, so that results can be compared by their times.
constexpr std::uint64_t matrix_step = 1U << 23U;

struct MatrixAxes {
  explicit MatrixAxes(Trial const& trial)
      : type(parse_name<MatrixType>("type", trial.choice("type"))),
        data(parse_name<MatrixData>("data", trial.choice("data"))),
        load(parse_name<MatrixLoad>("load", trial.choice("load"))) {}

  MatrixType type;
  MatrixData data;
  MatrixLoad load;
};

Work work_of(std::uint64_t operations, bool never_blocks) {
  return {.steps = operations / matrix_step, .never_blocks = never_blocks, .prepares = true, .operations = matrix_step};
}

OwnProducts compile_products(Trial& trial, MatrixType type, DeviceInfo const& facts, MatrixSetup const& setup) {
  if (is_older_than_own_kernels(facts)) {
    throw Unsupported("Ferry has no matrix kernel for a GPU this old; use --method library");
  }
  try {
    return {trial.device(), trial.queue(), type, setup.find_kernel};
  } catch (CompileError const& error) {
    if (is_tried_architecture(facts)) throw;
    throw Unsupported(fmt::format("Ferry's matrix kernel has never run on such a GPU, and {}", error.what()));
  }
}

void multiply_by_kernel(Trial& trial, MatrixAxes const& axes, DeviceInfo const& facts, MatrixSetup const& setup) {
  auto const& products = trial.keep([&] { return compile_products(trial, axes.type, facts, setup); });
  auto const& operands = trial.keep([&] { return Operands(axes.type, axes.data, products.size(), trial.next_seed()); });
  auto const given = trial.scratch(MemoryKind::device, operands.bytes().size());
  trial.queue().copy(host_view(operands.bytes().data(), given.size), given);
  auto const memory =
      products.memory(given, [&](std::uint64_t size) { return trial.destination(MemoryKind::device, size); });

  auto const rounds_for_whole_steps = matrix_step / std::gcd(products.operations(1), matrix_step);
  auto const multiply = [&](Queue& queue, std::uint64_t times) {
    products.launch(queue, memory, times * rounds_for_whole_steps);
  };
  auto const times = enough_repeats(trial, multiply, 1U << 16U, long_launch);
  auto const rounds = times * rounds_for_whole_steps;

  measure_as(axes.load, trial, work_of(products.operations(rounds), true),
             [&](Queue& queue) { multiply(queue, times); });
  trial.expect([&] { products.check(trial.queue(), memory, operands, rounds); });
  if (auto const pace = products.pace(trial.queue(), memory, rounds)) {
    trial.metric(matrix_metric::per_cycle, pace->operations_per_cycle);
    trial.metric(matrix_metric::clock, pace->clock_mhz);
  }

  // CUDA_FORCE_PTX_JIT gives Hopper the kernels of an older GPU.
  bool const is_older = facts.architecture == "sm_90" && products.compute_capability() < 90;
  if (is_older || outdoes_own_kernels(facts, axes.type)) {
    trial.metric(matrix_metric::lower_bound, 1);
    trial.warn("a lower bound, since this GPU has a faster instruction than the kernel uses; see --method library");
  }
}

void multiply_by_library(Trial& trial, MatrixAxes const& axes, std::uint64_t order) {
  LibraryProducts const products(trial, axes.type, axes.data, order);
  auto const multiply = [&](Queue& queue, std::uint64_t times) {
    for (std::uint64_t i = 0; i < times; ++i) products.launch(queue);
  };
  auto const times = enough_repeats(trial, multiply, 64, 2 * long_launch);

  measure_as(axes.load, trial, work_of(products.operations() * times, false),
             [&](Queue& queue) { multiply(queue, times); });
  trial.expect([&] { products.check(trial.queue()); });
}

void multiply_matrices(Trial& trial, MatrixSetup const& setup) {
  MatrixAxes const axes(trial);
  auto const facts = setup.facts.value_or(trial.device().info());
  if (auto const reason = lacks_matrix_units(facts, axes.type)) throw Unsupported(*reason);
  try {
    if (trial.choice("method") == "library") return multiply_by_library(trial, axes, setup.library_order);
    multiply_by_kernel(trial, axes, facts, setup);
  } catch (SameWrongAnswer const& error) {
    if (is_tried_architecture(facts)) throw;
    throw Unsupported(fmt::format(
        "this case has never run on such a GPU, and its units agree, so the fault may be Ferry's: {}", error.what()));
  }
}

}  // namespace

Case matrix_case(MatrixSetup const& setup) {
  auto const types = spellings_of<MatrixType>();
  return {.name = "compute:matrix",
          .run = [setup](Trial& trial) { multiply_matrices(trial, setup); },
          .axes = {{"type", Axis::Kind::choice, fmt::to_string(fmt::join(types, ",")), types},
                   Axis::choice("data", spellings_of<MatrixData>()),
                   Axis::choice("method", {"kernel", "library"}),
                   Axis::choice("load", spellings_of<MatrixLoad>())},
          .summary = "Products of matrices, on the matrix units or tensor cores.",
          .clock = Clock::device,
          .interleaved = false};
}

}  // namespace ferry::suites
