#include <algorithm>

#include <boost/compute/platform.hpp>
#include <fmt/format.h>

#include "device.hpp"
#include "discover.hpp"
#include "facts.hpp"
#include "listed_drivers.hpp"
#include "quirks.hpp"

namespace ferry::opencl {
namespace {

constexpr cl_int platform_not_found_khr = -1001;

std::string id_of(std::size_t number) { return fmt::format("opencl:{}", number); }

/// Boost.Compute's own list would take a failure for having no platform.
std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  auto const status = clGetPlatformIDs(0, nullptr, &count);
  if (status != platform_not_found_khr) check(status, "clGetPlatformIDs");
  std::vector<cl_platform_id> ids(count);
  if (count != 0) check(clGetPlatformIDs(count, ids.data(), nullptr), "clGetPlatformIDs");
  return ids;
}

std::string remedy_for_empty(std::string const& platform) {
  if (platform == "rusticl") return "name its drivers in RUSTICL_ENABLE, such as radeonsi, iris or llvmpipe";
  return "check that its GPU and kernel driver are present, and that you may open them";
}

void add_devices(compute::platform const& platform, Discovery& found) {
  auto const name = platform.name();
  auto const devices = platform.devices();
  if (devices.empty()) {
    found.problems.push_back(fmt::format("the platform '{}' has no device; {}", name, remedy_for_empty(name)));
  }
  std::vector<compute::device> usable;
  for (auto const& device : devices) {
    if (device.check_version(1, 2) || Quirks(name, device.name()).has_calls_of_1_2) {
      usable.push_back(device);
    } else {
      found.problems.push_back(fmt::format("'{}' is older than OpenCL 1.2; update its driver", device.name()));
    }
  }
  auto facts = describe_devices(usable);
  for (std::size_t i = 0; i < usable.size(); ++i) {
    facts[i].id = id_of(found.devices.size());
    found.devices.push_back(std::make_shared<OpenclDevice>(usable[i], facts[i], Quirks(name, usable[i].name())));
  }
}

/// Throws NoDevice where the loader is itself loaded on demand, and is not there.
Discovery list_devices() {
  if (started_in().forked()) throw NoDevice("OpenCL was started before a fork, and can't be used in the child");
  Discovery found;
  auto const noting_failure = [&](auto const& step) {
    try {
      attempt("listing a platform's devices", step);
    } catch (NoDevice const&) {
      throw;
    } catch (Error const& error) {
      found.problems.push_back(fmt::format("{}; see what clinfo says", error.what()));
      found.failed = true;
    }
  };
  noting_failure([&] {
    for (auto* const id : platforms()) noting_failure([&] { add_devices(compute::platform(id), found); });
  });
  return found;
}

std::string why_no_platform(ListedDrivers const& listed) {
  if (listed.libraries.empty()) {
    return fmt::format(
        "no platform is listed in {}; install your GPU vendor's OpenCL driver, or pocl-opencl-icd for the CPU",
        listed.place);
  }
  return fmt::format("no driver in {} offers a platform; {}", listed.place, remedy_for_empty(""));
}

}  // namespace

Discovery discover() try {
  auto found = list_devices();
  auto const listed = ListedDrivers::find();
  for (auto const& failure : listed.failures()) {
    found.problems.push_back(failure);
    found.failed = true;
  }
  if (found.devices.empty() && found.problems.empty()) found.problems.push_back(why_no_platform(listed));
  return found;
} catch (NoDevice const& error) {
  return {.problems = {error.what()}};
}

std::shared_ptr<Device> device(compute::command_queue const& queue) {
  return attempt("clGetCommandQueueInfo", [&] {
    auto const handle = queue.get_device();
    auto const listed = list_devices().devices;
    auto const same =
        std::ranges::find(listed, handle, [](auto const& each) { return as<OpenclDevice>(*each).handle(); });
    auto facts = same != listed.end() ? (*same)->info() : describe_devices({handle}).front();
    // A sub-device is in no list, and takes the next number.
    if (same == listed.end()) facts.id = id_of(listed.size());
    return std::make_shared<OpenclDevice>(handle, facts, Quirks(handle.platform().name(), handle.name()),
                                          queue.get_context());
  });
}

}  // namespace ferry::opencl
