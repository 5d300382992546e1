#pragma once

#include <list>
#include <set>

#include "measure/runner/heartbeat.hpp"
#include "measure/topology/sensors.hpp"
#include "suites/burn_in/lane.hpp"

namespace ferry::suites {

/// All the loads on one device, and their record. A failure of one ends them all, and nothing here throws.
class DeviceBurn {
 public:
  DeviceBurn(std::shared_ptr<Device> device, Seconds planned);

  /// Allocates, compiles and tries each load.
  void prepare(bool bind, Heartbeat& heartbeat);
  void start(Instant origin);
  void request_stop();
  /// Adds what has happened since the last call to the record. `elapsed` grows from call to call.
  void take_period(Seconds elapsed);

  [[nodiscard]] BurnIn const& record() const { return record_; }
  [[nodiscard]] bool has_ended() const { return ended_; }
  /// A load that has finished no round since `await_rounds`, if there is one.
  [[nodiscard]] std::optional<Load> silent_load() const;
  void await_rounds();

 private:
  void fail(Load load, std::string const& cause);

  std::shared_ptr<Device> device_;
  Sensors sensors_;
  Nvml nvml_;
  BurnIn record_;
  Steps steps_{record_.planned};
  bool stopping_ = false;
  bool ended_ = false;
  std::set<BurnLane const*> silent_;
  std::list<BurnLane> lanes_;
};

}  // namespace ferry::suites
