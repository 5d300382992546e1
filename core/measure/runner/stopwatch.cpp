#include "measure/runner/stopwatch.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace ferry {
namespace {

/// A driver's queue holds about a thousand commands, and blocks when it is full.
constexpr std::uint64_t deepest_gated = 256;

}  // namespace

/// Lanes spin here, because waking from a sleep takes longer than a small copy.
class Stopwatch::StartLine {
 public:
  explicit StartLine(std::size_t lanes) : missing_(static_cast<std::ptrdiff_t>(lanes)) {}

  void wait() {
    --missing_;
    while (missing_ > 0) std::this_thread::yield();
  }
  void abandon() { missing_ = 0; }

 private:
  std::atomic<std::ptrdiff_t> missing_;
};

Stopwatch::Stopwatch(Workshop& workshop, std::span<Lane const> lanes, std::span<std::shared_ptr<Device> const> devices,
                     Clock clock, bool first_use)
    : workshop_(workshop), clock_(clock) {
  if (lanes.empty()) throw UsageError("a measurement needs at least one lane");
  auto const& work = lanes.front().work;
  operations_ = static_cast<double>(work.depth) * static_cast<double>(work.steps);
  for (auto const& lane : lanes) {
    if (lane.device >= devices.size()) throw UsageError("a lane names a device that the trial doesn't have");
    if (operations_ == 0 || lane.work.depth != work.depth || lane.work.steps != work.steps) {
      throw UsageError("lanes must have the same depth and steps, and neither may be 0");
    }
    if (clock == Clock::device && lane.device != lanes.front().device) {
      throw UnusableTimestamps("separate devices have no common clock; use --clock host");
    }
    auto& device = *devices[lane.device];
    bool const gated = lane.work.never_blocks && (clock == Clock::device || work.depth > 1) &&
                       work.depth <= deepest_gated && device.supports(Feature::gate);
    auto& queue = workshop.queue(device, tracks_.size(), clock == Clock::device ? Timing::on : Timing::off);
    tracks_.push_back({&lane, &device, &queue, gated, first_use});
  }
}

void Stopwatch::run(Track& track, StartLine* line) const {
  auto const start = [&] {
    if (line != nullptr) line->wait();
    track.start = workshop_.now();
  };
  auto& queue = *track.queue;
  track.first.reset();
  track.last.reset();

  bool const gated = !std::exchange(track.first_use, false) && track.gated;
  auto gate = gated ? queue.hold() : Scope{};
  if (!gated) start();
  if (clock_ == Clock::device) track.first = queue.mark();
  for (auto left = track.lane->work.depth; left != 0; --left) track.lane->operation(queue);
  if (clock_ == Clock::device) track.last = queue.mark();
  if (gated) {
    start();
    gate.reset();
  }
  queue.finish();
  track.end = workshop_.now();
  workshop_.pulse.beat();
}

Nanoseconds Stopwatch::between(Track const& from, Track const& to) const {
  Nanoseconds const host = to.end - from.start;
  if (clock_ == Clock::host) return host / operations_;

  auto const device = to.last->since(*from.first);
  // The device's span lies within the host's; the slack is for the two clocks' rates and resolutions.
  if (&from == &to && (device.count() <= 0 || device > host * 1.05 + std::chrono::microseconds(20))) {
    throw UnusableTimestamps(fmt::format("the device's timestamps can't be true: they give a span {}",
                                         device.count() <= 0 ? "of zero or less" : "longer than the host waited"));
  }
  return device / operations_;
}

Nanoseconds Stopwatch::sample_alone(std::size_t lane) {
  auto& track = tracks_[lane];
  // The runner has made the trial's first device the active one.
  auto const active = track.lane->device == 0 ? Scope{} : track.device->activate();
  run(track, nullptr);
  ended_ = track.end;
  return between(track, track);
}

Nanoseconds Stopwatch::sample() {
  if (tracks_.size() == 1) return sample_alone(0);

  StartLine line(tracks_.size());
  workshop_.workers->run(static_cast<unsigned>(tracks_.size()), [&](unsigned lane) {
    try {
      auto const active = tracks_[lane].device->activate();
      run(tracks_[lane], &line);
    } catch (...) {
      line.abandon();
      throw;
    }
  });
  Nanoseconds longest{};
  for (auto const& from : tracks_) {
    ended_ = std::max(ended_, from.end);
    for (auto const& to : tracks_) longest = std::max(longest, between(from, to));
  }
  return longest;
}

}  // namespace ferry
