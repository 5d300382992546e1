#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/run_options.hpp"
#include "cli/supervisor.hpp"
#include "measure/runner/runner.hpp"

namespace ferry {

/// How a program was called.
struct Invocation {
  std::string program;  ///< as messages name it: "ferry run"
  Arguments arguments;
  std::string command;  ///< as typed
};

Invocation invocation_of(std::string program, int argc, char const* const* argv);

/// One supervised run. It keeps the output files up to date, and on a signal or a hang writes what is finished and
/// ends the process.
class Session {
 public:
  using RenderReport = std::function<std::string(Report const&, Style const&)>;

  Session(Invocation const& invocation, RunOptions const& options, Outputs const& outputs,
          std::vector<Backend> backends, RenderReport render);

  /// Finds the devices, and prints what the user may not expect. Throws NoDevice.
  DeviceChoice choose_devices();
  /// Lists the plan's devices in the report, with what they show under load before and after.
  void measure(std::vector<Batch> plan);
  /// Replaces the results at these places in the report. Their whole batches run, as they did at first.
  void measure_again(std::set<std::size_t> const& places);
  /// Marks the report complete and writes it everywhere. Returns whether that worked.
  [[nodiscard]] bool conclude();

  /// Changes the report, safely against the supervisor.
  void edit(std::function<void(Report&)> const& change);
  [[nodiscard]] Report const& report() const { return report_; }

 private:
  void run(Batch batch, std::function<void(std::size_t, Result)> const& keep);
  void turn_to(std::optional<Result> result);
  void observe_devices();
  void update_files();
  int stop(int code, std::string const& message);
  int stop_hung();
  [[nodiscard]] Render renderer() const;

  std::string program_;
  RunOptions options_;
  Outputs const& outputs_;
  RenderReport render_;

  std::recursive_mutex mutex_;  ///< over all that follows, which the supervisor reads
  Report report_;
  std::optional<Result> current_;
  std::string activity_ = "starting the drivers";  ///< between cases
  std::size_t planned_ = 0;
  Progress progress_;
  Instant next_update_{};
  bool concluded_ = false;

  Pulse pulse_;
  // The supervisor outlives the devices, because a driver can hang in its clean-up too.
  Supervisor supervisor_;
  std::vector<Backend> backends_;
  std::vector<Batch> plan_;
  Runner runner_;
};

/// FERRY_HOST, or else the machine's own.
std::string host_name();

/// The exit code that a finished report earns, with a note where it isn't 0.
int judge_run(Report const& report, std::string const& program);

}  // namespace ferry
