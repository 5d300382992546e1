#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "measure/runner/runner.hpp"
#include "measure/topology/hardware_watch.hpp"
#include "measure/yardstick/log.hpp"

namespace ferry {

/// How far a long job has come.
struct Headway {
  double share = 0;
  std::string text{};
};

/// A report that is being made, and what is being done for it. Another thread may read it under the mutex.
struct RunState {
  Report report{};
  std::optional<Result> current{};                ///< the identity of the result that is being measured
  std::string activity = "starting the drivers";  ///< between cases
  std::size_t planned = 0;                        ///< results
  std::optional<Headway> headway{};               ///< of work that is not counted in results
  std::recursive_mutex mutex{};                   ///< over all of those
  Heartbeat heartbeat{};
};

/// Runs a plan, and keeps its report up to date.
class Recorder {
 public:
  struct Listener {
    /// Called under the mutex, before each repetition and at each tick of a burn-in. It may throw, to end the run.
    std::function<void()> current_changed = [] {};
    std::function<void()> batch_ended = [] {};
    std::function<void()> first_failure = [] {};
  };

  Recorder(RunState& state, Sampling const& sampling, ReadClock now = steady_now)
      : state_(state), runner_(sampling, state.heartbeat, now), yardstick_(std::move(now)) {}

  /// Lists the plan's devices in the report, with what they show under load before and after.
  void measure(std::vector<Batch> plan);
  /// Replaces the results at these places in the report, unless they have failed. Their whole batches run, as they did
  /// at first, and a failure of any result in those is kept.
  void measure_again(std::vector<std::size_t> const& places);
  /// Returns the results, and leaves them out of the report. Only a failure is added to that.
  std::vector<Result> measure_aside(std::vector<Batch> const& plan);
  /// For a test that is no case. If it throws, `identity` joins the results as a failure. Returns false if that was
  /// for another reason than wrong data.
  bool attempt(Result identity, std::function<void()> const& test);
  /// Until the scope ends, a second without a heartbeat is one of the report's `freezes`.
  [[nodiscard]] Scope watch_for_freezes();

  /// Changes the report, safely against other threads.
  void edit(std::function<void(Report&)> const& change);
  [[nodiscard]] Report const& report() const { return state_.report; }
  /// Brings the listed devices' settings and error counters up to date.
  void read_hardware();

  /// For work that is no case: what it is, for a message about a hang, and how far it has come.
  void announce(std::string activity, std::optional<Headway> headway = {});
  [[nodiscard]] Sampling const& sampling() const { return runner_.sampling(); }
  [[nodiscard]] Heartbeat& heartbeat() { return state_.heartbeat; }

  Listener listener;
  /// Off where the machine itself is in question, so that no comparison excuses it.
  bool takes_yardstick = true;

 private:
  void run(Batch batch, std::function<void(std::size_t, Result)> const& keep);
  void read_yardstick(std::shared_ptr<Device> const& device);
  void note_driver_error(std::string const& activity, std::string const& error);
  /// Their numbers in the plan, each once.
  [[nodiscard]] std::vector<std::size_t> batches_of(std::vector<std::size_t> const& places) const;
  void set_current(std::optional<Result> result);
  void observe_devices();

  RunState& state_;
  std::vector<Batch> plan_;
  std::vector<std::size_t> first_places_;         ///< of each batch in the report
  std::map<std::string, HardwareWatch> watches_;  ///< by device
  Runner runner_;
  YardstickLog yardstick_;
  bool has_failed_ = false;
};

/// The complete report of what `measure` has a Recorder do, which starts with its yardstick off.
Report record_report(Context context, Sampling const& sampling, Recorder::Listener listener,
                     std::function<void(Recorder&)> const& measure);
/// As `record`.
Report record_selection(Group const& group, DeviceChoice const& choice, Selection const& selection,
                        Sampling const& sampling, Recorder::Listener listener = {});

}  // namespace ferry
