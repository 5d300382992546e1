#include "measure/context.hpp"

#include <array>
#include <cstdlib>
#include <ctime>
#include <unistd.h>

#include <fmt/chrono.h>

#include "base/limits.hpp"
#include "base/settings.hpp"

namespace ferry {

std::string version() { return FERRY_VERSION; }

std::string host_name() {
  if (auto given = environment_variable("FERRY_HOST"); !given.empty()) return given;
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string job_name() { return environment_variable("FERRY_JOB"); }

Context new_context(Sampling const& sampling) {
  return {.ferry_version = version(),
          .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .host = host_name(),
          .seed = sampling.seed,
          .cpus = usable_cpus(),
          .check_every = sampling.check == Check::every_sample,
          .job = job_name()};
}

}  // namespace ferry
