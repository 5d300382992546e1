#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <ferry/device.hpp>

namespace ferry {

struct Discovery {
  std::vector<std::shared_ptr<Device>> devices{};
  /// Why there is no device, or fewer than one might expect, each with its remedy.
  std::vector<std::string> problems{};
  /// Among the problems is a driver's error, which may hide a device.
  bool failed = false;
};

struct Backend {
  std::string name;
  /// Starts the driver, which can take a second.
  std::function<Discovery()> discover;
};

/// CUDA, then OpenCL. A backend that wasn't built is listed, and discovers only that problem.
std::vector<Backend> backends();

/// The best of the devices that `which` matches, as `--device` reads it; by default the best of all. Throws NoDevice.
std::shared_ptr<Device> open_device(std::string const& which = {});

}  // namespace ferry
