#include "suites/burn_in/burn_in.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "results/names.hpp"
#include "suites/burn_in/device_burn.hpp"

namespace ferry::suites {
namespace {

using Burns = std::list<DeviceBurn>;

constexpr Seconds between_counters{10};

void publish(Burns const& burns, Recorder& recorder) {
  recorder.edit([&](Report& report) {
    report.burn_ins.clear();
    for (auto const& burn : burns) report.burn_ins.push_back(burn.record());
  });
  recorder.listener.batch_ended();
}

Headway headway_of(Burns const& burns, Seconds elapsed, Seconds duration) {
  auto text = fmt::format("burn-in {} of {}", format_duration(std::min(elapsed, duration)), format_duration(duration));
  std::optional<double> hottest;
  for (auto const& burn : burns) {
    auto const& record = burn.record();
    if (!record.failure.empty()) text += fmt::format(", {} failed", record.device);
    if (record.periods.empty()) continue;
    auto const& sensors = record.periods.back().sensors;
    if (sensors.contains(Sensor::temperature)) hottest = std::max(hottest, {sensors.at(Sensor::temperature)});
  }
  if (hottest) text += fmt::format(", up to {:.0f} °C", *hottest);
  return {std::min(elapsed / duration, 1.0), text};
}

/// Only while every load makes progress is the run alive, which this returns. One that hangs must not hide behind the
/// others.
bool show_life(Burns& burns, Headway headway, Recorder& recorder) {
  for (auto const& burn : burns) {
    auto const load = burn.silent_load();
    if (!load) continue;
    recorder.announce(fmt::format("the burn-in's {} load on {}", name_of(*load), burn.record().device), headway);
    return false;
  }
  recorder.announce("the burn-in", std::move(headway));
  recorder.heartbeat().beat();
  std::ranges::for_each(burns, &DeviceBurn::await_rounds);
  return true;
}

void prepare(Burns& burns, Recorder& recorder) {
  auto const watch = recorder.watch_for_freezes();
  for (auto& burn : burns) {
    auto const activity = "preparing the burn-in of " + burn.record().device;
    recorder.announce(activity, Headway{0, activity});
    burn.prepare(recorder.sampling().bind, recorder.heartbeat());
  }
}

}  // namespace

void burn_in(Recorder& recorder, Devices const& devices, Seconds duration) {
  Burns burns;
  for (auto const& device : devices) burns.emplace_back(device, duration);
  publish(burns, recorder);
  prepare(burns, recorder);
  publish(burns, recorder);

  // Here a freeze shows as a long round.
  auto const tick = std::clamp(duration / 60, Seconds(0.25), Seconds(1));
  auto const start = steady_now();
  Seconds counters_read{};
  for (auto& burn : burns) burn.start(start);
  while (!std::ranges::all_of(burns, &DeviceBurn::has_ended)) {
    std::this_thread::sleep_for(tick);
    Seconds const elapsed = steady_now() - start;
    for (auto& burn : burns) burn.take_period(elapsed);
    if (elapsed >= duration) std::ranges::for_each(burns, &DeviceBurn::request_stop);
    bool const is_alive = show_life(burns, headway_of(burns, elapsed, duration), recorder);
    // Reading them is a heartbeat too.
    if (is_alive && elapsed - counters_read >= between_counters) {
      recorder.read_hardware();
      counters_read = elapsed;
    }
    publish(burns, recorder);
  }
  recorder.read_hardware();
  recorder.announce("releasing the burn-in's memory");
  auto const watch = recorder.watch_for_freezes();
  burns.clear();
}

}  // namespace ferry::suites
