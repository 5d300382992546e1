#include "measure/recorder.hpp"

#include <algorithm>

#include <ferry/record.hpp>

#include "measure/context.hpp"
#include "measure/topology/observe.hpp"
#include "results/query.hpp"

namespace ferry {

void Recorder::set_current(std::optional<Result> result) {
  std::scoped_lock const lock(state_.mutex);
  state_.current = std::move(result);
  listener.current_changed();
}

void Recorder::edit(std::function<void(Report&)> const& change) {
  std::scoped_lock const lock(state_.mutex);
  change(state_.report);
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
      observe(*device, facts);
      state_.heartbeat.beat();
      edit([&](Report&) { *place = facts; });
    }
  }
  edit([&](Report&) { state_.activity = "releasing a device's resources"; });
}

void Recorder::run(Batch batch, std::function<void(std::size_t, Result)> const& keep) {
  auto const starting = [&](Result const& result) {
    set_current(Result{result.name, result.device, result.peer, result.axes, result.clock});
  };
  auto const finished = [&](std::size_t place, Result result) {
    std::scoped_lock const lock(state_.mutex);
    keep(place, std::move(result));
    set_current(std::nullopt);
  };
  runner_.run(std::move(batch), {starting, finished});
  listener.batch_ended();
}

void Recorder::measure(std::vector<Batch> plan) {
  plan_ = std::move(plan);
  edit([&](Report&) {
    for (auto const& batch : plan_) state_.planned += batch.size();
  });
  observe_devices();
  for (auto const& batch : plan_) {
    // Results arrive as they finish, and are kept in the plan's order.
    std::vector<std::size_t> places;
    run(batch, [&](std::size_t place, Result result) {
      auto const later = std::ranges::count_if(places, [&](std::size_t other) { return other > place; });
      state_.report.results.insert(state_.report.results.end() - later, std::move(result));
      places.push_back(place);
    });
  }
  observe_devices();
}

void Recorder::measure_again(std::set<std::size_t> const& places) {
  std::size_t first = 0;
  for (auto const& batch : plan_) {
    if (places.lower_bound(first) != places.lower_bound(first + batch.size())) {
      run(batch, [&](std::size_t place, Result result) {
        // Wrong data counts wherever it shows, and a skip can't clear a suspect.
        auto& old = state_.report.results.at(first + place);
        bool const wanted = places.contains(first + place) && result.status == Status::ok;
        if (wanted || (result.status == Status::failed && old.status == Status::ok)) old = std::move(result);
      });
    }
    first += batch.size();
  }
  if (!places.empty()) observe_devices();
}

Report record(Group const& group, Devices const& devices, Selection const& selection, Sampling const& sampling) {
  auto const choice = choice_of(devices);
  RunState state{.report = {.context = new_context(sampling)}};
  state.report.context.survey = is_survey(group, selection);
  state.report.context.named_devices = choice.named;
  Recorder(state, sampling).measure(make_plan(group, selection, choice));
  state.report.complete = true;
  return std::move(state.report);
}

}  // namespace ferry
