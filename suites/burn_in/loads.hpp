#pragma once

#include <memory>

#include <ferry/burn_in.hpp>
#include <ferry/device.hpp>

#include "measure/runner/heartbeat.hpp"

namespace ferry::suites {

/// One thread's load on a device, with a queue of its own.
class Burner {
 public:
  virtual ~Burner() = default;

  /// Does a few milliseconds of work and checks all its data. Returns its bytes or operations. Throws WrongData.
  virtual double burn(std::uint64_t round) = 0;
  /// After the last round, it checks what that has left unchecked.
  virtual void finish() {}
  /// Adds what it has covered so far. Not during a round.
  virtual void describe(BurnIn& /*record*/) const {}

  [[nodiscard]] Queue& queue() const { return *queue_; }

 protected:
  explicit Burner(Device& device) : queue_(device.make_queue()) {}

 private:
  std::unique_ptr<Queue> queue_;
};

// Each throws Unsupported.

/// Data goes from the device to the host and back.
std::unique_ptr<Burner> make_link_burner(Device& device);
/// Every type takes its turn in each round.
std::unique_ptr<Burner> make_arithmetic_burner(Device& device, Heartbeat& heartbeat);
/// It takes all the memory that is left, so make it last.
std::unique_ptr<Burner> make_memory_burner(Device& device, Seconds duration, bool beside_others, Heartbeat& heartbeat);

}  // namespace ferry::suites
