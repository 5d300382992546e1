#pragma once

#include <memory>
#include <vector>

#include <ferry/doctor.hpp>
#include <ferry/run.hpp>

namespace ferry {

/// How `ferry doctor` samples.
inline constexpr Sampling checkup_sampling{.max_time = Seconds(0.1), .bind = true};

struct Checkup {
  Report report{};
  Diagnosis diagnosis{};
};

/// What `ferry doctor` does: measures each GPU, or the devices that `expected.selectors` name, and judges them. A
/// machine with no GPU gets a diagnosis that says so. Throws NoDevice for a selector that matches nothing. Nothing here
/// can end a driver call that hangs.
Checkup check_machine(Expectations const& expected = {}, Sampling const& sampling = checkup_sampling);

/// The same for exactly these devices, CPUs included.
Checkup check_devices(std::vector<std::shared_ptr<Device>> const& devices, Expectations const& expected = {},
                      Sampling const& sampling = checkup_sampling);

}  // namespace ferry
