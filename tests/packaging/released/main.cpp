// Usage: released check RESULTS.json, which uses the library; or else the flags of any benchmark program.

#include <iostream>

#include <ferry/array.hpp>
#include <ferry/main.hpp>
#include <ferry/run.hpp>

#include "checks.hpp"
#include "own_device.hpp"

using namespace ferry;

namespace {

void upload(Trial& trial) {
  auto const size = trial.number("size");
  View const source = trial.payload(trial.memory_kind(), size, trial.number("offset"));
  View const target = trial.destination(MemoryKind::device, size);
  Work const work{
      .bytes = size, .depth = 2, .steps = 1, .never_blocks = false, .inside_device = false, .prepares = true};
  trial.measure(work, [&](Queue& queue) { queue.copy(source, target); });
  trial.expect_equal(source, target);
  trial.metric("kept", trial.keep([] { return 3.0; }, Trial::Lifetime::run));
  if (trial.choice("mood") == "worried") trial.warn("worried");
}

void arrays(Trial& trial) {
  auto const count = trial.number("elements");
  auto const floats = Array<float>::random(trial, count, 0, 1);
  auto const copied = Array<float>::output(trial, floats.size());
  auto const numbers = Array<std::uint64_t>::generate(trial, count, [](std::uint64_t i) { return i; });
  trial.before_each([&](Queue&) { floats.upload(); });
  trial.flush_cache();
  trial.measure({.bytes = floats.device().size}, [&](Queue& queue) { queue.copy(floats.device(), copied.device()); });
  copied.expect_near([&](std::uint64_t i) { return floats[i]; }, Tolerance{.relative = 1e-6, .absolute = 0});
  numbers.download();
  numbers.expect_equal([&](std::uint64_t i) { return numbers.host()[i]; });
}

void lanes(Trial& trial) {
  CHECK(trial.device_count() == 1 && trial.next_seed() != trial.next_seed());
  View const source = trial.payload(MemoryKind::device, 64);
  View const target = trial.destination(MemoryKind::device, 64);
  View const spare = trial.scratch(MemoryKind::device, 64);
  trial.queue().fill(spare, poison);
  Operation const copy = [&](Queue& queue) { queue.copy(source, target, Rect{1, 32, 32, 32}); };
  Operation const fill = [&](Queue& queue) { queue.fill(spare, {}); };
  trial.measure({Lane{"copy", 0, {32}, copy}, Lane{.name = "fill", .device = 0, .work = {64}, .operation = fill}});
  trial.expect_pieces(source, target, {Piece{0, 0, 32}});
}

void wrong(Trial& trial) {
  trial.measure({}, [](Queue&) {});
  trial.expect([] { throw WrongData("on purpose"); });
}

void gated(Trial& trial) { trial.device().require(Feature::gate); }

Group benchmarks() {
  Axis const mood{"mood", Axis::Kind::choice, "calm", {"calm", "worried"}, 1, false, true};
  CHECK(mood.quiet && !mood.fixed && mood.maximum == 1 &&
        mood.choices == Axis::choice(mood.name, mood.choices).choices);
  std::vector const axes{Axis::bytes("size", "4KiB"), Axis::offset("offset", "1"), Axis::host_memory("pinned"), mood};
  std::vector<Case> const cases{
      {"upload", upload, axes, "one copy", Clock::host, Reach::one_device, "copies"},
      {.name = "arrays", .run = arrays, .axes = {Axis::count("elements", "100")}, .clock = Clock::device},
      {.name = "lanes", .run = lanes, .summary = "two at once", .reach = Reach::one_device, .family = "lanes"},
      {"wrong", wrong},
      {"gated", gated}};
  auto const survey = [](DeviceInfo const&, std::uint64_t) { return std::vector<Selection>{{{"upload", "arrays"}}}; };
  return {"released", cases, "as of 0.1.0", survey};
}

void check_cases() {
  Sampling const sampling{std::nullopt, 3, 1, 0.5, Seconds(0.01), Check::every_sample, 7, true, false};
  CHECK(!sampling.clock && sampling.iterations == 3U && sampling.warmup_iterations == 1U && sampling.precision == 0.5);
  CHECK(sampling.max_time == Seconds(0.01) && sampling.check != Check::none && sampling.seed == 7);
  CHECK(sampling.keep_samples && !sampling.bind && Sampling().check == Check::last_of_repetition);

  auto const device = std::make_shared<own::Device>();
  auto const only = [&](Selection const& selection) { return run(benchmarks(), device, selection, sampling).at(0); };
  Result const worried = only({.cases = {"upload"}, .axes = {{"mood", "worried"}}});
  CHECK(worried.verified && worried.samples == 3 && worried.device == "own:0");
  CHECK(worried.metrics.at("kept") == 3 && std::ranges::count(worried.warnings, "worried") == 1);
  CHECK(only({{"arrays"}}).verified);
  CHECK(only({{"lanes"}}).parts.size() == 2);
  CHECK(only({{"wrong"}}).status == Status::failed);
  CHECK(only({{"gated"}}).status == Status::skipped);
  CHECK(throws<Error>([&] { only({{"unknown"}}); }));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3 || argv[1] != std::string("check")) return run_main(argc, argv, benchmarks());
  check_cases();
  check_devices();
  check_results(argv[2]);
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
