#pragma once

#include <ferry/backends.hpp>

#include "results/readers/formats.hpp"
#include "support/shell.hpp"

namespace ferry::test {

/// Only the CUDA Toolkit's loader reads OCL_ICD_FILENAMES, and its first call cuts the variable short.
inline std::string const drivers_named_at_start = [] {
  char const* const named = std::getenv("OCL_ICD_FILENAMES");
  return named != nullptr ? named : "";
}();

/// Runs programs under `ferry trace` and `ferry boost`, with the system's OpenCL loader, which has layers.
class Watching : public Shell {
 protected:
  [[nodiscard]] Outcome run(std::string const& command) const {
    return sh("export LD_LIBRARY_PATH=/usr/lib/$(uname -m)-linux-gnu:$LD_LIBRARY_PATH\n" + setting + command);
  }

  [[nodiscard]] Trace saved(std::string const& name = "t.json") const {
    return std::get<Trace>(parse_input(folder.read(name)));
  }

  /// The program must end well.
  [[nodiscard]] Trace traced(std::string const& program, std::string const& flags = "--no-prices") const {
    EXPECT_THAT(run(fmt::format("ferry trace {} --output t.json -- {}", flags, program)), Exits(0));
    return saved();
  }

  /// The program must say the same as without `ferry boost`, whose last line is returned.
  [[nodiscard]] std::string boosted(std::string const& program) const {
    auto const plain = run(program);
    auto const outcome = run("timeout 120 ferry boost --force -- " + program);
    EXPECT_THAT(plain, Exits(0));
    EXPECT_THAT(outcome, Exits(0));
    EXPECT_EQ(outcome.out, plain.out);
    return outcome.err.substr(outcome.err.rfind('\n', outcome.err.size() - 2) + 1);
  }

  /// Lets the commands see the GPUs, or skips the test.
  void use_gpu(std::string const& backend) {
    setting = "export OCL_ICD_FILENAMES='" + drivers_named_at_start + "'\n";
    setting +=
        "unset CUDA_VISIBLE_DEVICES; cp /etc/OpenCL/vendors/* $OCL_ICD_VENDORS; export SCENES_NEED_A_GPU=1\n"
        "for driver in ${OCL_ICD_FILENAMES//:/ }; do echo $driver >$OCL_ICD_VENDORS/${driver##*/}.icd; done\n";
    for (auto const& each : backends()) {
      if (each.name != backend) continue;
      auto const is_gpu = [](auto const& device) { return device->info().kind == DeviceKind::gpu; };
      if (std::ranges::none_of(each.discover().devices, is_gpu)) GTEST_SKIP() << "there is no GPU for " << backend;
    }
  }

  std::string setting;
};

/// On PoCL, and on a GPU.
class WatchingOpencl : public Watching, public WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    Watching::SetUp();
    if (GetParam() == "gpu") use_gpu("opencl");
  }
};

#define ON_POCL_AND_A_GPU(suite) \
  INSTANTIATE_TEST_SUITE_P(On, suite, Values("pocl", "gpu"), [](auto const& each) { return each.param; })

/// "upload_pageable upload pageable 3 4096" for each site: its function, and its calls and bytes.
inline std::vector<std::string> counts_in(Trace const& trace) {
  std::vector<std::string> lines;
  for (auto const& site : trace.sites) {
    auto const function = site.place.function.substr(site.place.function.rfind(':') + 1);
    lines.push_back(fmt::format("{} {} {} {} {}", function, name_of(site.direction), name_of(site.memory),
                                site.copies.calls, site.copies.bytes));
  }
  return lines;
}

inline auto Found(FindingCode code, std::string const& text) {
  return AllOf(Field(&TraceFinding::code, code), Field(&TraceFinding::message, HasSubstr(text)));
}

}  // namespace ferry::test

namespace ferry {

inline std::ostream& operator<<(std::ostream& out, TraceFinding const& finding) {
  return out << name_of(finding.code) << ": " << finding.message;
}

}  // namespace ferry
