#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "unit_work.hpp"

namespace ferry::suites {

/// A kind of work that the doctor gives a device's compute units.
struct Exercise {
  std::string type;  ///< as TypeTest has it
  /// Throws Unsupported if Ferry has no kernel for it.
  std::function<std::unique_ptr<UnitWork>(Queue&)> make;
  std::uint64_t rounds;  ///< for a launch of about a millisecond on a large GPU
  bool is_tried;         ///< it has run on such a device, so an error of all units is the device's
  bool is_due = true;    ///< the device is known to have the units, and Ferry a kernel for them
  bool is_matrix = false;
  /// Work that runs at the units' peak, where the first does not. It may be empty.
  std::function<std::unique_ptr<UnitWork>(Queue&)> make_for_pace{};
};

/// Whether Ferry's plain kernels have run on such a device.
bool is_tried_device(DeviceInfo const& device);

/// Runs `work`. If that throws what may not be the device's fault, the outcome's `doubt` or `skipped` says so.
TypeTest outcome_of(Exercise const& exercise, std::function<void(TypeTest&)> const& work);

/// One for each type that the device has or may have, and one for shared memory. The lightest loads come first.
std::vector<Exercise> exercises_for(Device& device);

/// Some work with its memory, on one queue.
class LoadedWork {
 public:
  LoadedWork(Device& device, Queue& queue, std::unique_ptr<UnitWork> work, std::uint64_t seed);

  /// Not while a launch is on its way.
  void renew(std::uint64_t seed);
  void launch(std::uint64_t rounds);
  /// Queues the download of what the last launch wrote.
  void fetch();

  // These two are about that, once the queue has finished.
  void check() const { work_->check(output(), rounds_); }
  void add_paces(UnitPaces& paces) const { work_->add_paces(output(), rounds_, paces); }

  [[nodiscard]] bool is_lower_bound() const { return work_->is_lower_bound(); }
  [[nodiscard]] std::uint64_t operations() const { return work_->operations(rounds_); }

 private:
  [[nodiscard]] Output output() const { return {on_host_.view().data(), work_->output_bytes()}; }

  Queue* queue_;
  std::unique_ptr<UnitWork> work_;
  std::uint64_t rounds_ = 0;
  Buffer on_device_;  ///< the output, and then the operands
  Buffer on_host_;    ///< the same
  View operands_;     ///< in the former
};

}  // namespace ferry::suites
