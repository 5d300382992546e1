#include "measure/runner/visit.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "device/drain.hpp"
#include "measure/runner/payload.hpp"
#include "measure/runner/stopwatch.hpp"
#include "results/names.hpp"
#include "results/statistics.hpp"

namespace ferry {
namespace {

Nanoseconds process_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

template <typename Value>
Value const& axis_value(Axes const& axes, std::string_view name, std::string_view holding) {
  auto const* value = std::get_if<Value>(find_axis(axes, name));
  if (value == nullptr) throw UsageError(fmt::format("the case declares no axis '{}' of {}", name, holding));
  return *value;
}

}  // namespace

MemoryKind Trial::memory_kind() const { return parse_name<MemoryKind>("memory", choice("memory")); }

Visit::Visit(Workshop& workshop, Sampling const& sampling, Point const& point, Series& series)
    : workshop_(workshop),
      sampling_(sampling),
      point_(point),
      series_(series),
      regions_(workshop, sampling.check != Check::none) {}

Visit::~Visit() { drain_queues(); }

void Visit::drain_queues() {
  for (auto const& entry : workshop_.queues) {
    if (entry.second) drain(*entry.second);
  }
}

void Visit::finish_queues() {
  for (auto const& [key, queue] : workshop_.queues) {
    if (queue && std::ranges::count(point_.devices, std::get<0>(key)) != 0) queue->finish();
  }
}

void Visit::run() {
  auto const active = device().activate();
  point_.test->run(*this);
  if (!measured_) throw UsageError("the case never called measure");
  finish_queues();
  if (sampling_.check != Check::none) regions_.check_guards();
  series_.always_checked &= checked_;
}

std::uint64_t Visit::number(std::string_view axis) const {
  return axis_value<std::uint64_t>(point_.axes, axis, "numbers");
}

std::string const& Visit::choice(std::string_view axis) const {
  return axis_value<std::string>(point_.axes, axis, "names");
}

Device& Visit::device_at(std::size_t index) const {
  if (index >= device_count()) throw UsageError(fmt::format("the trial has no device number {}", index));
  return *point_.devices[index];
}

std::uint64_t Visit::next_seed() {
  return scramble(scramble(scramble(sampling_.seed) + series_.result.repetitions.size()) + ++seeds_);
}

View Visit::take(Role role, MemoryKind kind, std::uint64_t size, std::uint64_t offset, std::size_t device) {
  return regions_.take(device_at(device), role, kind, size, offset, next_seed());
}

void Visit::mind_cache(Work const& work) {
  auto const& info = device().info();
  if (flushing_) {
    // OpenCL may state only the first-level cache, so the stated size is a floor.
    auto const size = std::max(2 * info.cache_bytes.value_or(0), 128 * MiB);
    auto const filler = scratch(MemoryKind::device, std::min(size, info.max_allocation_bytes.value_or(2 * size) / 2));
    auto const half = filler.size / 2;
    // A copy, unlike a fill, can't be compressed or bypass the cache whole.
    before_each([=](Queue& queue) { queue.copy(filler.slice(0, half), filler.slice(half, half)); });
    return;
  }
  // Across a link, the device's cache is not what sets the pace.
  bool const cpu = info.kind == DeviceKind::cpu;
  auto const working_set = regions_.bytes(!cpu);
  if ((cpu || work.inside_device) && working_set != 0 && working_set <= info.cache_bytes.value_or(0)) {
    warn(fmt::format("the working set fits the device's {} cache", format_rough_size(info.cache_bytes.value_or(0))));
  }
}

void Visit::reset() {
  if (resets_.empty()) return;
  for (auto const& reset : resets_) reset(queue());
  finish_queues();
}

void Visit::record(Stopwatch& stopwatch) {
  reset();
  series_.samples.push_back(stopwatch.sample());
  series_.pace.count_sample(stopwatch.ended());
  if (series_.lanes.size() == 1) return;
  for (std::size_t i = 0; i < series_.lanes.size(); ++i) series_.lanes[i].together.push_back(stopwatch.lane_time(i));
}

/// A short lane's first runs after a change of company are slow, so it gets several, as it does among the others.
Nanoseconds Visit::time_alone(Stopwatch& stopwatch, std::size_t lane) {
  std::size_t const most = sampling_.check == Check::every_sample ? 1 : 15;
  auto const end = workshop_.now() + std::chrono::milliseconds(1);
  std::vector<Nanoseconds> times;
  do {
    reset();
    times.push_back(stopwatch.sample_alone(lane));
  } while (times.size() < most && stopwatch.ended() < end);
  return median(times);
}

void Visit::measure(std::vector<Lane> const& lanes) {
  if (std::exchange(measured_, true)) throw UsageError("a case may call measure only once");
  try {
    take_samples(lanes);
  } catch (...) {
    drain_queues();  // before the exception frees memory that is the case's own
    throw;
  }
}

void Visit::take_samples(std::vector<Lane> const& lanes) {
  bool const first_use = series_.lanes.empty();
  Stopwatch stopwatch(workshop_, lanes, point_.devices, series_.result.clock, first_use);
  if (first_use) {
    for (auto const& lane : lanes) series_.lanes.push_back({lane.name, device(lane.device).info().id, lane.work});
  }
  if (series_.lanes.size() != lanes.size()) throw UsageError("the number of lanes changed between repetitions");
  auto const& work = lanes.front().work;
  if (work.depth > 1 && !stopwatch.gated()) warn("the queue was not held shut, so submission is timed too");
  mind_cache(work);
  finish_queues();
  if (first_use && work.prepares && sampling_.warmup_iterations == 0U) stopwatch.sample();

  auto& pace = series_.pace;
  while (pace.wants_warmup(workshop_.now())) {
    reset();
    stopwatch.sample();
  }
  auto const aside = [&](auto const& job) {
    auto const start = workshop_.now();
    job();
    pace.overlook(workshop_.now() - start);
  };
  if (lanes.size() > 1 && series_.lanes[0].alone.size() == series_.result.repetitions.size()) {
    aside([&] {
      if (sampling_.check == Check::every_sample) regions_.poison_destinations();
      for (std::size_t i = 0; i < lanes.size(); ++i) {
        series_.lanes[i].alone.push_back(time_alone(stopwatch, i));
      }
    });
    // Each lane's time alone is a figure too, so the case checks that first.
    if (sampling_.check == Check::every_sample) return;
  }

  auto cpu_time = -process_cpu_time();
  if (sampling_.check != Check::every_sample) {
    for (auto now = workshop_.now(); pace.has_room(2, now); now = stopwatch.ended()) record(stopwatch);
  }
  cpu_time += process_cpu_time();
  if (sampling_.check != Check::none) aside([&] { regions_.poison_destinations(); });
  cpu_time -= process_cpu_time();
  record(stopwatch);
  cpu_time += process_cpu_time();

  if (!resets_.empty()) series_.cpu_time.reset();
  if (series_.cpu_time) *series_.cpu_time += cpu_time;
}

void Visit::expect(std::function<void()> const& check) {
  if (!measured_) throw UsageError("a case must measure before it checks");
  if (sampling_.check == Check::none) return;
  check();
  checked_ = true;
}

void Visit::expect_pieces(View source, View target, std::vector<Piece> pieces) {
  expect([&] { regions_.check_pieces(source, target, std::move(pieces)); });
}

}  // namespace ferry
