#include "matrix.hpp"

#include <numeric>

#include <fmt/ranges.h>

#include "architectures.hpp"
#include "device/kernel_errors.hpp"
#include "library_products.hpp"
#include "own_products.hpp"
#include "pacing.hpp"
#include "results/models.hpp"
#include "suites/patterns.hpp"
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

OwnProducts compile_products(Trial& trial, MatrixAxes const& axes) {
  try {
    OwnProducts products(trial.device(), trial.queue(), axes.type, axes.data);
    products.renew(trial.next_seed());
    return products;
  } catch (CompileError const& error) {
    if (is_tried_architecture(trial.device().info())) throw;
    throw Unsupported(fmt::format("Ferry's matrix kernel has never run on such a GPU, and {}", error.what()));
  }
}

void multiply_by_kernel(Trial& trial, MatrixAxes const& axes) {
  auto const& products = trial.keep([&] { return compile_products(trial, axes); });
  auto const given = trial.scratch(MemoryKind::device, products.operands().size);
  trial.queue().copy(products.operands(), given);
  auto const output = trial.destination(MemoryKind::device, products.output_bytes());

  auto const rounds_for_whole_steps = matrix_step / std::gcd(products.operations(1), matrix_step);
  auto const multiply = [&](Queue& queue, std::uint64_t times) {
    products.launch(queue, given, output, times * rounds_for_whole_steps);
  };
  auto const times = enough_repeats(trial, multiply, 1U << 16U, long_launch);
  auto const rounds = times * rounds_for_whole_steps;

  measure_as(axes.load, trial, work_of(products.operations(rounds), true),
             [&](Queue& queue) { multiply(queue, times); });
  auto const written = download<std::byte>(trial.queue(), output);
  trial.expect([&] { products.check(written, rounds); });
  UnitPaces paces;
  products.add_paces(written, rounds, paces);
  if (auto const pace = paces.summary()) {
    trial.metric(matrix_metric::per_cycle, pace->per_cycle);
    trial.metric(matrix_metric::clock, pace->clock_mhz);
  }

  if (products.is_lower_bound()) {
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

void multiply_matrices(Trial& trial, std::uint64_t library_order) {
  MatrixAxes const axes(trial);
  auto const& facts = trial.device().info();
  if (auto const reason = lacks_matrix_units(facts, axes.type)) throw Unsupported(*reason);
  try {
    if (trial.choice("method") == "library") return multiply_by_library(trial, axes, library_order);
    multiply_by_kernel(trial, axes);
  } catch (SameWrongAnswer const& error) {
    if (is_tried_architecture(facts)) throw;
    throw Unsupported(fmt::format(
        "this case has never run on such a GPU, and its units agree, so the fault may be Ferry's: {}", error.what()));
  }
}

}  // namespace

Case matrix_case(std::uint64_t library_order) {
  auto const types = spellings_of<MatrixType>();
  return {.name = "compute:matrix",
          .run = [=](Trial& trial) { multiply_matrices(trial, library_order); },
          .axes = {{"type", Axis::Kind::choice, fmt::to_string(fmt::join(types, ",")), types},
                   Axis::choice("data", spellings_of<MatrixData>()),
                   Axis::choice("method", {"kernel", "library"}),
                   Axis::choice("load", spellings_of<MatrixLoad>())},
          .summary = "Products of matrices, on the matrix units or tensor cores.",
          .clock = Clock::device,
          .interleaved = false};
}

}  // namespace ferry::suites
