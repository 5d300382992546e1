#pragma once

#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "suites/burn_in/loads.hpp"
#include "suites/burn_in/steps.hpp"

namespace ferry::suites {

/// Runs a burner on a thread of its own, round after round, until it is stopped or fails.
class BurnLane {
 public:
  BurnLane(Load load, std::unique_ptr<Burner> burner) : load_(load), burner_(std::move(burner)) {}

  /// One round on the calling thread, which may compile and is not counted. Throws what the burner does.
  void warm_up();
  /// The burn-in began at `origin`.
  void start(Steps steps, Instant origin);
  void request_stop() { thread_.request_stop(); }

  struct State {
    /// Since the last call. Its longest round may be one that is still running.
    Period::Progress progress{};
    std::string failure{};
    bool ended = false;
  };
  State take_state();

  [[nodiscard]] Load load() const { return load_; }
  /// Before it starts, or once it has ended.
  void describe(BurnIn& record) const { burner_->describe(record); }

 private:
  void run(std::stop_token const& stop, Steps steps, Instant origin);
  void rest_until(Instant end);

  Load load_;
  std::unique_ptr<Burner> burner_;
  std::mutex mutex_;  ///< over the next two
  State state_;
  Instant round_started_{};
  std::jthread thread_;
};

}  // namespace ferry::suites
