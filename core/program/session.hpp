#pragma once

#include <mutex>
#include <optional>

#include "program/outputs.hpp"
#include "program/progress.hpp"
#include "program/run_options.hpp"
#include "program/supervisor.hpp"
#include "runner/runner.hpp"

namespace ferry {

/// The devices that a program may use, and the clock that times them.
struct Machine {
  std::vector<Backend> backends;
  ReadClock now = steady_now;
};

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

  Session(Invocation const& invocation, RunOptions const& options, Outputs const& outputs, Machine machine,
          RenderReport render);

  /// Finds the devices, and prints what the user may not expect. Throws NoDevice.
  DeviceChoice choose_devices();
  void measure(std::vector<Batch> plan);
  /// Marks the report complete and writes it everywhere. Returns whether that worked.
  [[nodiscard]] bool conclude();

  /// Changes the report, safely against the supervisor.
  void edit(std::function<void(Report&)> const& change);
  [[nodiscard]] Report const& report() const { return report_; }

 private:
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
  std::size_t planned_ = 0;
  Progress progress_;
  Instant next_update_{};
  bool concluded_ = false;

  Pulse pulse_;
  // The supervisor outlives the devices, because a driver can hang in its clean-up too.
  Supervisor supervisor_;
  Machine machine_;
  Runner runner_;
};

/// The exit code that a finished report earns, with a note where it isn't 0.
int judge_run(Report const& report, std::string const& program);

}  // namespace ferry
