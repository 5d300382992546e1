#pragma once

#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "suites/burn_in/loads.hpp"

namespace ferry::suites {

/// Runs a burner on a thread of its own, round after round, until it is stopped or fails.
class BurnLane {
 public:
  BurnLane(Load load, std::unique_ptr<Burner> burner) : load_(load), burner_(std::move(burner)) {}

  /// One round on the calling thread, which may compile and is not counted. Throws what the burner does.
  void warm_up();
  void start();
  void request_stop() { thread_.request_stop(); }

  struct State {
    /// Since the last call. Its longest round may be one that is still running.
    Period::Progress progress{};
    std::string failure{};
    bool ended = false;
  };
  State take_state();

  [[nodiscard]] Load load() const { return load_; }

 private:
  void run(std::stop_token const& stop);

  Load load_;
  std::unique_ptr<Burner> burner_;
  std::mutex mutex_;  ///< over the next two
  State state_;
  Instant round_started_{};
  std::jthread thread_;
};

}  // namespace ferry::suites
