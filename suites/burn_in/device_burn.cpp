#include "suites/burn_in/device_burn.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/thrown.hpp"
#include "measure/topology/numa.hpp"
#include "results/burn_in.hpp"
#include "results/names.hpp"
#include "suites/burn_in/periods.hpp"
#include "suites/sweeps/memory_share.hpp"

namespace ferry::suites {

DeviceBurn::DeviceBurn(std::shared_ptr<Device> device, Seconds planned)
    : device_(std::move(device)),
      sensors_(device_->info()),
      nvml_(device_->info()),
      record_{.device = device_->info().id, .planned = planned} {}

void DeviceBurn::fail(Load load, std::string const& cause) {
  if (record_.failure.empty()) record_.failure = fmt::format("under the {} load, {}", name_of(load), cause);
  request_stop();
}

void DeviceBurn::prepare(bool bind, Heartbeat& heartbeat) {
  auto const near = bind ? try_binding(device_->info().numa_node) : Scope{};
  std::optional<bool> beside_others;
  auto const make_burner = [&](Load load) {
    // Later, the loads' own memory would look like another program's.
    if (!beside_others) beside_others = has_neighbour(device_->info(), read_memory_state(*device_));
    if (load == Load::link) return make_link_burner(*device_);
    if (load == Load::arithmetic) return make_arithmetic_burner(*device_, heartbeat);
    return make_memory_burner(*device_, record_.planned, *beside_others, heartbeat);
  };
  // With two lanes, the link carries both directions at once, and the units work while the host checks their answers.
  for (auto const load : {Load::link, Load::link, Load::arithmetic, Load::arithmetic, Load::memory}) {
    try {
      lanes_.emplace_back(load, make_burner(load)).warm_up();
    } catch (Unsupported const& refusal) {
      record_.skipped[load] = refusal.what();
      lanes_.remove_if([&](BurnLane const& lane) { return lane.load() == load; });
    } catch (...) {
      fail(load, describe_thrown());
      lanes_.clear();
      break;
    }
    heartbeat.beat();
  }
  for (auto const& lane : lanes_) lane.describe(record_);
  ended_ = lanes_.empty();
}

void DeviceBurn::start(Instant origin) {
  for (auto& lane : lanes_) lane.start(steps_, origin);
}

void DeviceBurn::request_stop() {
  stopping_ = true;
  for (auto& lane : lanes_) lane.request_stop();
}

std::optional<Load> DeviceBurn::silent_load() const {
  return silent_.empty() ? std::nullopt : std::optional((*silent_.begin())->load());
}

void DeviceBurn::await_rounds() {
  if (ended_) return;
  for (auto const& lane : lanes_) silent_.insert(&lane);
}

void DeviceBurn::take_period(Seconds elapsed) {
  if (ended_) return;
  bool const winding_down = stopping_ && !record_.periods.empty();
  Period period{.end = elapsed, .rest = steps_.rest_until(elapsed) - steps_.rest_until(elapsed_in(record_))};
  ended_ = true;
  for (auto& lane : lanes_) {
    auto const state = lane.take_state();
    auto& total = period.loads[lane.load()];
    total.rounds += state.progress.rounds;
    total.amount += state.progress.amount;
    total.longest_round = std::max(total.longest_round, state.progress.longest_round);
    if (!state.failure.empty()) fail(lane.load(), state.failure);
    if (state.ended || state.progress.rounds != 0) silent_.erase(&lane);
    if (state.ended) lane.describe(record_);
    ended_ &= state.ended;
  }
  period.sensors = sensors_.read(steady_now());
  period.throttling = nvml_.throttling();
  if (winding_down) {
    // As a period of their own, the last rounds would look like a decline.
    keep_longest_rounds(record_.periods.back(), period);
  } else {
    append_period(record_.periods, period);
  }
  record_.finished = ended_ && record_.failure.empty();
}

}  // namespace ferry::suites
