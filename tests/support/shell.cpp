#include "support/shell.hpp"

#include <sys/wait.h>

#include <fmt/format.h>

namespace ferry::test {
namespace {

constexpr char const* pocl = "/etc/OpenCL/vendors/pocl.icd";

}  // namespace

Matcher<Outcome> Exits(int code, std::string const& message) {
  return AllOf(Field("code", &Outcome::code, code), Field("err", &Outcome::err, HasSubstr(message)));
}

std::string with_fault(std::string const& kind, int number) {
  auto const layer = std::filesystem::canonical("/proc/self/exe").replace_filename("libferry_faults.so");
  // A runtime keeps what a failed call should have released.
  return fmt::format("ASAN_OPTIONS=detect_leaks=0 OPENCL_LAYERS='{}' FERRY_FAULT={}:{} ", layer.string(), kind, number);
}

void Shell::SetUp() {
#ifndef FERRY_WITH_OPENCL
  GTEST_SKIP() << "the OpenCL backend was not built";
#endif
  if (!std::filesystem::exists(pocl)) GTEST_SKIP() << "PoCL is not installed";
}

Outcome Shell::sh(std::string const& command) const {
  Folder const streams;
  auto const script = streams.write(
      "script",
      fmt::format("ulimit -c 0\ncd '{}'\nexport PATH='{}':$PATH OCL_ICD_VENDORS={} CUDA_VISIBLE_DEVICES=\n{}\n",
                  folder.path.string(), std::filesystem::canonical("/proc/self/exe").parent_path().string(), pocl,
                  command));
  auto const status =
      std::system(fmt::format("bash {0}/script >{0}/out 2>{0}/err </dev/null", streams.path.string()).c_str());
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

}  // namespace ferry::test
