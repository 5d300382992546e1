#pragma once

#include <filesystem>
#include <map>

#include <ferry/burn_in.hpp>

#include "base/clock.hpp"
#include "measure/topology/nvml.hpp"

namespace ferry {

/// A GPU's temperature, power and clocks, from NVML or from hwmon. `root` stands for "/".
class Sensors {
 public:
  explicit Sensors(DeviceInfo const& device, std::filesystem::path const& root = "/");

  /// Those that it has. Intel's cards count energy, and so give their power only from the second call on.
  std::map<Sensor, double> read(Instant now);

 private:
  struct Energy {
    Instant time;
    double joules;
  };

  std::optional<double> read_power(Instant now);
  [[nodiscard]] std::optional<double> read_clock() const;

  Nvml nvml_;
  std::filesystem::path device_;
  std::filesystem::path hwmon_;
  std::optional<Energy> last_energy_;
};

}  // namespace ferry
