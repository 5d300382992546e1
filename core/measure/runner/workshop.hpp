#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <tuple>
#include <typeindex>

#include <ferry/device.hpp>

#include "base/clock.hpp"
#include "base/limits.hpp"
#include "base/workers.hpp"
#include "measure/runner/pool.hpp"
#include "measure/runner/pulse.hpp"

namespace ferry {

/// What the trials of a run share.
struct Workshop {
  Pulse& pulse;
  ReadClock now = steady_now;
  unsigned cpus = usable_cpus();
  /// Where devices on several nodes work together, memory is taken on each one's own.
  bool near_each_device = false;
  std::unique_ptr<Workers> workers = std::make_unique<Workers>();
  Pool pool{};
  std::map<std::tuple<std::shared_ptr<Device>, std::size_t, Timing>, std::unique_ptr<Queue>> queues{};
  std::map<std::pair<std::shared_ptr<Device>, std::type_index>, std::shared_ptr<void>> kept{};

  Queue& queue(Device& device, std::size_t lane = 0, Timing timing = Timing::off) {
    auto& queue = queues[{device.shared_from_this(), lane, timing}];
    if (!queue) queue = device.make_queue(timing);
    return *queue;
  }
};

}  // namespace ferry
