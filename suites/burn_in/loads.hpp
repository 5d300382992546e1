#pragma once

#include <memory>

#include <ferry/burn_in.hpp>
#include <ferry/device.hpp>

namespace ferry::suites {

/// One thread's load on a device, with a queue of its own.
class Burner {
 public:
  virtual ~Burner() = default;

  /// Does a few milliseconds of work and checks all its data. Returns its bytes or operations. Throws WrongData.
  virtual double burn(std::uint64_t round) = 0;
  /// Of the device's memory, that its rounds go through, where that is its job.
  [[nodiscard]] virtual std::uint64_t memory_bytes() const { return 0; }

  [[nodiscard]] Queue& queue() const { return *queue_; }

 protected:
  explicit Burner(Device& device) : queue_(device.make_queue()) {}

 private:
  std::unique_ptr<Queue> queue_;
};

/// That of the memory takes most of what is left, so make it last. Throws
/// Unsupported.
std::unique_ptr<Burner> make_burner(Device& device, Load load);

}  // namespace ferry::suites
