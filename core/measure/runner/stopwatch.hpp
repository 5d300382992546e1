#pragma once

#include <span>
#include <vector>

#include <ferry/results.hpp>
#include <ferry/trial.hpp>

#include "measure/runner/workshop.hpp"

namespace ferry {

/// The device's timestamps can't be true, or can't be compared.
class UnusableTimestamps : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

/// Times samples of a trial's lanes. All times are for one step of one operation.
class Stopwatch {
 public:
  /// With `first_use` each lane's first run is not gated, since CUDA loads a kernel then, and would wait for the gate.
  Stopwatch(Workshop& workshop, std::span<Lane const> lanes, std::span<std::shared_ptr<Device> const> devices,
            Clock clock, bool first_use);

  /// All lanes, from the first start to the last finish.
  Nanoseconds sample();
  /// One lane, with the others idle.
  Nanoseconds sample_alone(std::size_t lane);
  /// A lane's own time in the latest sample.
  [[nodiscard]] Nanoseconds lane_time(std::size_t lane) const { return between(tracks_[lane], tracks_[lane]); }
  /// Whether work is submitted behind a gate, before the timing starts.
  [[nodiscard]] bool gated() const { return tracks_.front().gated; }
  /// When the latest sample ended, which saves a reading of the clock.
  [[nodiscard]] Instant ended() const { return ended_; }

 private:
  struct Track {
    Lane const* lane;
    Device* device;
    Queue* queue;
    bool gated;
    bool first_use;
    Instant start{};
    Instant end{};
    std::unique_ptr<Marker> first{};
    std::unique_ptr<Marker> last{};
  };
  class StartLine;

  void run(Track& track, StartLine* line) const;
  [[nodiscard]] Nanoseconds between(Track const& from, Track const& to) const;

  Workshop& workshop_;
  Clock clock_;
  double operations_ = 1;
  std::vector<Track> tracks_;
  Instant ended_{};
};

}  // namespace ferry
