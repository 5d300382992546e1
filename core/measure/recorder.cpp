#include "measure/recorder.hpp"

#include <algorithm>

#include <ferry/record.hpp>

#include "base/thrown.hpp"
#include "measure/context.hpp"
#include "measure/freeze_watch.hpp"
#include "measure/topology/observe.hpp"
#include "results/query.hpp"
#include "results/trouble.hpp"

namespace ferry {
namespace {

/// A failure counts wherever it shows, and stays. Only a like figure can take the place of a doubtful one.
bool supersedes(Result const& later, Result const& earlier, bool wanted) {
  if (earlier.status == Status::failed) return false;
  if (later.status == Status::failed) return true;
  bool const alike = earlier.status == Status::skipped || later.clock == earlier.clock;
  return wanted && later.status == Status::ok && alike;
}

}  // namespace

void Recorder::set_current(std::optional<Result> result) {
  std::scoped_lock const lock(state_.mutex);
  state_.current = std::move(result);
  listener.current_changed();
}

void Recorder::edit(std::function<void(Report&)> const& change) {
  std::scoped_lock const lock(state_.mutex);
  change(state_.report);
}

void Recorder::announce(std::string activity, std::optional<Headway> headway) {
  std::scoped_lock const lock(state_.mutex);
  state_.activity = std::move(activity);
  state_.headway = std::move(headway);
  listener.current_changed();
}

void Recorder::read_hardware() {
  for (auto& device : state_.report.devices) {
    auto const& readings = watches_[device.id].update(device);
    edit([&](Report&) { device.hardware = readings; });
    state_.heartbeat.beat();
  }
}

void Recorder::note_driver_error(std::string const& activity, std::string const& error) {
  edit([&](Report& report) {
    if (report.context.trouble) return;
    report.context.trouble = make_trouble(FindingCode::case_failed, activity + " failed: " + error);
  });
}

void Recorder::observe_devices() {
  std::set<std::string> seen;
  for (auto const& batch : plan_) {
    for (auto const& device : batch.front().devices) {
      auto const& id = device->info().id;
      if (!seen.insert(id).second) continue;
      edit([&](Report& report) {
        state_.activity = "loading the link of " + id;
        if (find_device(report, id) == nullptr) report.devices.push_back(device->info());
      });
      auto const place = std::ranges::find(state_.report.devices, id, &DeviceInfo::id);
      auto facts = *place;
      auto const error = observe(*device, facts);
      state_.heartbeat.beat();
      edit([&](Report&) { *place = facts; });
      if (error) note_driver_error(state_.activity, *error);
    }
  }
  announce("reading the devices' settings and counters");
  read_hardware();
  announce("releasing a device's resources");
}

void Recorder::read_yardstick(std::shared_ptr<Device> const& device) {
  if (!takes_yardstick) return;
  try {
    yardstick_.read_if_due(device);
  } catch (Error const& error) {
    note_driver_error("timing the yardstick on " + device->info().id, error.what());
  }
  state_.heartbeat.beat();
}

void Recorder::run(Batch batch, std::function<void(std::size_t, Result)> const& keep) {
  if (batch.empty()) return;
  auto const device = batch.front().devices.front();
  yardstick_.begin_batch();
  auto const starting = [&](Result const& result) {
    set_current(Result{result.name, result.device, result.peer, result.axes, result.clock});
    read_yardstick(device);
  };
  auto const finished = [&](std::size_t place, Result result) {
    bool const failed = result.status == Status::failed;
    if (result.status == Status::ok) result.yardstick = yardstick_.typical();
    edit([&](Report&) {
      keep(place, std::move(result));
      set_current(std::nullopt);
    });
    if (failed && !std::exchange(has_failed_, true)) listener.first_failure();
  };
  runner_.run(std::move(batch), {starting, finished});
  set_current(std::nullopt);
  listener.batch_ended();
}

void Recorder::measure(std::vector<Batch> plan) {
  plan_ = std::move(plan);
  first_places_.clear();
  edit([&](Report&) {
    for (auto const& batch : plan_) state_.planned += batch.size();
  });
  observe_devices();
  for (auto const& batch : plan_) {
    first_places_.push_back(state_.report.results.size());
    // Results arrive as they finish, and are kept in the plan's order.
    std::vector<std::size_t> places;
    run(batch, [&](std::size_t place, Result result) {
      auto const later = std::ranges::count_if(places, [&](std::size_t other) { return other > place; });
      state_.report.results.insert(state_.report.results.end() - later, std::move(result));
      places.push_back(place);
    });
  }
  yardstick_.release();
  observe_devices();
}

std::vector<std::size_t> Recorder::batches_of(std::vector<std::size_t> const& places) const {
  std::vector<std::size_t> numbers;
  std::set<std::size_t> seen;
  for (auto const place : places) {
    auto const after = std::ranges::upper_bound(first_places_, place);
    if (after == first_places_.begin()) continue;
    auto const number = static_cast<std::size_t>(after - first_places_.begin()) - 1;
    if (seen.insert(number).second) numbers.push_back(number);
  }
  return numbers;
}

std::vector<Result> Recorder::measure_aside(std::vector<Batch> const& plan) {
  std::vector<Result> results;
  for (auto const& batch : plan) {
    auto const first = results.size();
    results.resize(first + batch.size());
    run(batch, [&](std::size_t place, Result result) {
      if (result.status == Status::failed) state_.report.results.push_back(result);
      results[first + place] = std::move(result);
    });
  }
  return results;
}

bool Recorder::attempt(Result identity, std::function<void()> const& test) {
  set_current(identity);
  bool answers = true;
  try {
    test();
  } catch (WrongData const& error) {
    identity.reason = error.what();
  } catch (...) {
    identity.reason = describe_thrown();
    answers = false;
  }
  state_.heartbeat.beat();
  bool const failed = !identity.reason.empty();
  identity.status = Status::failed;
  edit([&](Report& report) {
    if (failed) report.results.push_back(std::move(identity));
    set_current(std::nullopt);
  });
  if (failed && !std::exchange(has_failed_, true)) listener.first_failure();
  return answers;
}

Scope Recorder::watch_for_freezes() { return std::make_shared<FreezeWatch>(state_); }

void Recorder::measure_again(std::vector<std::size_t> const& places) {
  std::set const wanted(places.begin(), places.end());
  for (auto const number : batches_of(places)) {
    run(plan_[number], [&](std::size_t in_batch, Result result) {
      auto const place = first_places_[number] + in_batch;
      auto& earlier = state_.report.results.at(place);
      if (supersedes(result, earlier, wanted.contains(place))) earlier = std::move(result);
    });
  }
  yardstick_.release();
  if (!places.empty()) observe_devices();
}

Report record_report(Context context, Sampling const& sampling, Recorder::Listener listener,
                     std::function<void(Recorder&)> const& measure) {
  RunState state{.report = {.context = std::move(context)}};
  Recorder recorder(state, sampling);
  recorder.listener = std::move(listener);
  recorder.takes_yardstick = false;
  measure(recorder);
  state.report.complete = true;
  return std::move(state.report);
}

Report record_selection(Group const& group, DeviceChoice const& choice, Selection const& selection,
                        Sampling const& sampling, Recorder::Listener listener) {
  auto context = new_context(sampling);
  context.survey = is_survey(group, selection);
  context.named_devices = choice.named;
  return record_report(std::move(context), sampling, std::move(listener), [&](Recorder& recorder) {
    recorder.takes_yardstick = true;
    recorder.measure(make_plan(group, selection, choice));
  });
}

Report record(Group const& group, Devices const& devices, Selection const& selection, Sampling const& sampling) {
  return record_selection(group, choice_of(devices), selection, sampling);
}

}  // namespace ferry
