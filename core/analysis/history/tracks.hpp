#pragma once

#include <ferry/timeline.hpp>

namespace ferry::trend {

/// One device through the runs.
struct Track {
  std::string host{};
  std::string uuid{};                  ///< only where several GPUs of the host go by its id
  DeviceInfo const* device = nullptr;  ///< as the latest run lists it
  std::size_t first_run = 0, last_run = 0;
  std::size_t last_run_of_host = 0;
};

/// It points into the runs.
struct Tracks {
  std::vector<Track> all{};
  std::vector<std::vector<std::size_t>> by_run{};  ///< the track of each of a run's devices
  std::size_t passing_hosts = 0;                   ///< that are taken for one
};

/// The runs are in their order.
Tracks tracks_of(std::vector<History::Run> const& runs);

}  // namespace ferry::trend
