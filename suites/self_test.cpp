#include "self_test.hpp"

#include <algorithm>

#include "base/random_seed.hpp"
#include "device/drain.hpp"
#include "device/kernel_errors.hpp"
#include "measure/topology/sensors.hpp"
#include "results/case_table.hpp"
#include "sweeps/held_memory.hpp"
#include "units/exercise.hpp"

namespace ferry::suites {
namespace {

MemoryTest sweep_memory(Device& device, Heartbeat& heartbeat) {
  auto const queue = device.make_queue();
  HeldMemory memory(device, *queue, has_neighbour(device.info(), read_memory_state(device)), heartbeat);
  auto test = memory.coverage();
  test.gb_per_s = memory.take_all_through(quick_passes(random_seed()));
  memory.check_on_host();
  return test;
}

MemoryTest test_memory(Device& device, Heartbeat& heartbeat) {
  try {
    // Compiling is no part of the time for which the memory is held.
    std::ignore = device.kernel("test_sweep");
    auto const start = steady_now();
    auto test = sweep_memory(device, heartbeat);
    test.held_for = steady_now() - start;
    return test;
  } catch (CompileError const& error) {
    if (is_tried_device(device.info())) throw;
    return {.doubt = error.what()};
  } catch (Unsupported const& refusal) {
    return {.doubt = refusal.what()};
  }
}

/// Runs one exercise on all of a device's units.
class UnitTester {
 public:
  UnitTester(Device& device, Heartbeat& heartbeat)
      : device_(device), heartbeat_(heartbeat), queue_(device.make_queue()) {}

  TypeTest run(Exercise const& exercise) {
    return outcome_of(exercise, [&](TypeTest& test) { try_it(exercise, test); });
  }

 private:
  /// A unit's best launch counts, since another process's turn on the GPU may fall into any one.
  static constexpr int launches = 4;
  static constexpr Seconds moment{0.03};

  void try_it(Exercise const& exercise, TypeTest& test) {
    LoadedWork work(device_, *queue_, exercise.make(*queue_), random_seed());
    auto const paces = launch_and_check(work, exercise.rounds);
    if (paces.units() != 0) test.units = paces.units();
    if (exercise.is_matrix) test.pace = pace_of(work, exercise.rounds, paces, moment);
    if (!exercise.make_for_pace) return;

    LoadedWork fastest(device_, *queue_, exercise.make_for_pace(*queue_), random_seed());
    auto const first_paces = launch_and_check(fastest, exercise.rounds);
    // A small card is at its power limit even here, and the driver takes a while to say so.
    auto const counted = first_paces.summary();
    bool const needs_excuse =
        exercise.type == "fp32" && counted && counted->clock_mhz < 0.95 * device_.info().clock_mhz.value_or(0);
    test.pace = pace_of(fastest, exercise.rounds, first_paces, needs_excuse ? 20 * moment : moment);
  }

  UnitPaces launch_and_check(LoadedWork& work, std::uint64_t rounds) {
    DrainOnError const draining(*queue_);
    UnitPaces paces;
    for (int i = 0; i < launches; ++i) {
      if (i == launches / 2) work.renew(random_seed());
      work.launch(rounds);
      work.fetch();
      queue_->finish();
      work.check();
      work.add_paces(paces);
      heartbeat_.beat();
    }
    return paces;
  }

  /// The clock and any throttling show only after a while.
  Pace pace_of(LoadedWork& work, std::uint64_t rounds, UnitPaces paces, Seconds long_enough) {
    constexpr int in_a_row = 8;
    DrainOnError const draining(*queue_);
    Pace pace{.is_lower_bound = work.is_lower_bound()};
    auto const start = steady_now();
    do {
      auto const before = steady_now();
      for (int i = 0; i < in_a_row; ++i) work.launch(rounds);
      queue_->finish();
      Nanoseconds const time = steady_now() - before;
      pace.gop_per_s = std::max(pace.gop_per_s, in_a_row * static_cast<double>(work.operations()) / time.count());
      heartbeat_.beat();
    } while (steady_now() - start < long_enough);

    for (int i = 0; i < in_a_row; ++i) work.launch(rounds);
    work.fetch();
    auto const end = queue_->mark();
    auto const sensed = sensors_.read(steady_now());
    if (sensed.contains(Sensor::clock)) pace.sensed_clock_mhz = sensed.at(Sensor::clock);
    pace.throttling = nvml_.throttling();
    end->wait();
    work.check();
    work.add_paces(paces);
    pace.counted = paces.summary();
    return pace;
  }

  Device& device_;
  Heartbeat& heartbeat_;
  std::unique_ptr<Queue> queue_;
  Sensors sensors_{device_.info()};
  Nvml nvml_{device_.info()};
};

}  // namespace

void self_test(Recorder& recorder, Device& device) {
  auto const& id = device.info().id;
  auto& heartbeat = recorder.heartbeat();
  recorder.edit([&](Report& report) { report.self_tests.push_back({id}); });
  auto const keep = [&](auto const& change) {
    recorder.edit([&](Report& report) { change(report.self_tests.back()); });
  };

  std::vector<Exercise> exercises;
  bool answers = recorder.attempt({.name = case_name({CaseKind::memory_test}), .device = id}, [&] {
    exercises = exercises_for(device);
    auto const memory = test_memory(device, heartbeat);
    keep([&](SelfTest& test) { test.memory = memory; });
  });
  for (auto const& exercise : exercises) {
    if (!answers) break;
    answers = recorder.attempt(
        {.name = case_name({CaseKind::unit_test}), .device = id, .axes = {{"type", exercise.type}}}, [&] {
          auto const units = UnitTester(device, heartbeat).run(exercise);
          keep([&](SelfTest& test) { test.units.push_back(units); });
        });
  }
  recorder.read_hardware();
  recorder.listener.batch_ended();
}

}  // namespace ferry::suites
