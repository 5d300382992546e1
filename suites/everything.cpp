#include <ferry/suites.hpp>

#include "survey.hpp"

namespace ferry::suites {

Group everything() {
  Group group{.name = "ferry run",
              .summary = "Measures the selected cases. With no --test-case it surveys one device.",
              .survey = survey};
  for (auto const& cases : {host_copies(), scattered_copies(), concurrent_copies(), peer_traffic(), device_copies(),
                            latencies(), memory_streams(), arithmetic(), host_memory(), file_uploads()}) {
    group.cases.insert(group.cases.end(), cases.begin(), cases.end());
  }
  return group;
}

}  // namespace ferry::suites
