#include "measure/runner/runner.hpp"

#include <fmt/format.h>

#include "measure/runner/stopwatch.hpp"
#include "measure/runner/visit.hpp"
#include "measure/topology/numa.hpp"
#include "results/statistics.hpp"

namespace ferry {
namespace {

Result without_figures(Result const& result, Status status, std::string reason) {
  return {result.name, result.device, result.peer, result.axes, result.clock, status, std::move(reason)};
}

}  // namespace

Runner::Runner(Sampling const& sampling, Pulse& pulse, ReadClock now)
    : sampling_(sampling), workshop_{.pulse = pulse, .now = std::move(now)} {
  if (sampling.iterations && (*sampling.iterations == 0 || *sampling.iterations > max_iterations)) {
    throw UsageError(fmt::format("iterations must be from 1 to {}", max_iterations));
  }
  if (!(sampling.max_time.count() > 0)) throw UsageError("the time for a result must be above 0");
}

Series Runner::begin(Point const& point) const {
  Series series{.result = blank_result(point), .pace = Pace(sampling_)};
  series.result.clock = sampling_.clock.value_or(series.result.clock);
  if (point.batch != 0) series.result.metrics["batch"] = static_cast<double>(point.batch);
  if (node_) series.result.metrics["numa_node"] = static_cast<double>(*node_);
  return series;
}

void Runner::repeat(Point& point, Series& series) {
  if (!point.skip_reason.empty()) throw Unsupported(point.skip_reason);
  for (auto const& device : point.devices) {
    if (auto const lost = lost_.find(device->info().id); lost != lost_.end()) throw Unsupported(lost->second);
  }
  if (point.test->reach == Reach::each_pair) {
    if (!peers_) peers_ = point.devices[0]->connect(*point.devices[1]);
    point.devices = {peers_->first, peers_->second};
    if (peers_->direct) series.result.metrics["direct"] = *peers_->direct ? 1 : 0;
  }

  auto const first = static_cast<std::ptrdiff_t>(series.samples.size());
  series.pace.begin_repetition();
  // A case checks after it has measured, so checking every sample takes a call for each.
  do {
    Visit(workshop_, sampling_, point, series).run();
  } while (std::ssize(series.samples) == first ||
           (sampling_.check == Check::every_sample && series.pace.has_room(1, workshop_.now())));
  series.pace.end_repetition();
  series.result.repetitions.push_back(median(std::vector(series.samples.begin() + first, series.samples.end())));
}

/// After some errors every later call fails, or worse. A device that can't do a trivial job any more is given up.
void Runner::note_lost_devices(Point const& point, std::string const& cause) {
  for (auto const& device : point.devices) {
    try {
      auto const buffer = device->allocate(MemoryKind::device, 4);
      auto const queue = device->make_queue();
      queue->fill(buffer.view(), {});
      queue->finish();
    } catch (DriverError const&) {
      lost_.try_emplace(device->info().id, fmt::format("the device was lost in {}: {}", point.test->name, cause));
    } catch (OutOfMemory const&) {
      // A full device is still alive.
    }
  }
  // A queue may keep failing where its device is well.
  workshop_.queues.clear();
}

std::optional<Result> Runner::advance(Point& point, Series& series) {
  try {
    repeat(point, series);
    if (!series.pace.done(series.result.repetitions)) return std::nullopt;
    return std::move(series).conclude(point.devices.front()->info(), sampling_.keep_samples);
  } catch (UnusableTimestamps const& error) {
    if (sampling_.clock) return without_figures(series.result, Status::skipped, error.what());
    series = begin(point);
    series.result.clock = Clock::host;
    series.warn(fmt::format("timed on the host, because {}", error.what()));
    return std::nullopt;
  } catch (Unsupported const& error) {
    return without_figures(series.result, Status::skipped, error.what());
  } catch (std::bad_alloc const&) {
    return without_figures(series.result, Status::skipped, "the host ran out of memory");
  } catch (std::exception const& error) {
    note_lost_devices(point, error.what());
    return without_figures(series.result, Status::failed, error.what());
  }
}

/// Binds the thread for the batch, whose points all have the same devices and node.
Scope Runner::settle(Batch& batch) {
  auto const& first = batch.front();
  bool const alone = first.devices.size() == 1;
  node_ = first.node() || !sampling_.bind || !alone ? first.node() : first.devices[0]->info().numa_node;
  if (Place const place{first.devices, node_}; std::exchange(place_, place) != place) {
    // What other devices hold would add up over a machine's worth of them, and threads keep the binding of their start.
    workshop_.kept.clear();
    workshop_.queues.clear();
    workshop_.workers = std::make_unique<Workers>();
    peers_.reset();
  }
  workshop_.near_each_device = sampling_.bind && !alone && !node_;

  Scope binding;
  try {
    if (node_) binding = bind_to_node(*node_);
    if (node_) workshop_.cpus = usable_cpus();
  } catch (Unsupported const& refusal) {
    node_.reset();
    for (auto& point : batch) {
      if (point.node()) point.skip_reason = refusal.what();
    }
  }
  return binding;
}

void Runner::run(Batch batch, Observer const& observer) {
  if (batch.empty()) return;
  auto const binding = settle(batch);

  std::map<std::size_t, Series> open;
  for (std::size_t i = 0; i < batch.size(); ++i) open.emplace(i, begin(batch[i]));
  while (!open.empty()) {
    for (auto next = open.begin(); next != open.end();) {
      auto& [place, series] = *next;
      observer.starting(series.result);
      auto result = advance(batch[place], series);
      workshop_.pulse.beat();
      if (result) observer.finished(place, std::move(*result));
      next = result ? open.erase(next) : std::next(next);
    }
  }
  workshop_.pool.clear();
}

std::vector<Result> Runner::run(std::vector<Batch> const& plan) {
  std::vector<Result> results;
  for (auto const& batch : plan) {
    auto const first = results.size();
    results.resize(first + batch.size());
    run(batch, {.finished = [&](std::size_t place, Result result) { results[first + place] = std::move(result); }});
  }
  return results;
}

std::vector<Result> run(Group const& group, std::shared_ptr<Device> const& device, Selection const& selection,
                        Sampling const& sampling) {
  Pulse pulse;
  return Runner(sampling, pulse).run(make_plan(group, selection, choice_of({device})));
}

}  // namespace ferry
