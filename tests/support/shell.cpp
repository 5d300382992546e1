#include "support/shell.hpp"

#include <regex>
#include <sys/wait.h>

#include <fmt/format.h>

namespace ferry::test {
namespace {

constexpr char const* pocl = "/etc/OpenCL/vendors/pocl.icd";

std::string programs_folder() { return std::filesystem::canonical("/proc/self/exe").parent_path(); }

/// The first group of each match.
std::vector<std::string> find_all(std::string const& text, std::regex const& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

}  // namespace

std::vector<std::string> Outcome::fault_calls() const { return find_all(fault_log, std::regex(R"((\w+)\n)")); }

Matcher<Outcome> Exits(int code, std::string const& message) {
  return AllOf(Field("code", &Outcome::code, code), Field("err", &Outcome::err, HasSubstr(message)));
}

std::string with_fault(std::string const& kind, std::size_t number, std::string const& call) {
  // A runtime keeps what a failed call should have released, and ASan wants to be the first library.
  std::string const asan = "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0";
  // LD_PRELOAD can't hold a path with a space.
  auto const preload =
      fmt::format("LD_LIBRARY_PATH='{}':\"$LD_LIBRARY_PATH\" LD_PRELOAD=libferry_faults.so", programs_folder());
  return fmt::format("{} {} FERRY_FAULT={}:{}:{} ", asan, preload, kind, number, call);
}

void Shell::SetUp() {
#ifndef FERRY_WITH_OPENCL
  GTEST_SKIP() << "the OpenCL backend was not built";
#elif defined(FERRY_EMULATED)
  GTEST_SKIP() << "a shell can't start the programs of another processor";
#endif
  if (!std::filesystem::exists(pocl)) GTEST_SKIP() << "PoCL is not installed";
}

Outcome Shell::sh(std::string const& command) const {
  auto outcome = try_sh(command);
  for (auto const& fault : find_all(command, std::regex(R"(FERRY_FAULT=([\w:.]+))"))) {
    bool const struck = outcome.fault_log.find("fault " + fault + ' ') != std::string::npos;
    if (!struck) ADD_FAILURE() << "the fault " << fault << " never struck in: " << command << '\n' << outcome;
  }
  return outcome;
}

Outcome Shell::try_sh(std::string const& command) const {
  Folder const own;
  // The CUDA Toolkit's loader takes its vendors only as a folder, with the slash.
  own.write("vendors/pocl.icd", read_file(pocl));
  own.write("script", fmt::format("ulimit -c 0\n"
                                  "cd '{folder}'\n"
                                  "unset OCL_ICD_FILENAMES\n"
                                  "export PATH='{programs}':$PATH CUDA_VISIBLE_DEVICES=\n"
                                  "export OCL_ICD_VENDORS='{own}/vendors/' FERRY_FAULT_LOG='{own}/faults'\n"
                                  "{command}\n",
                                  fmt::arg("folder", folder.path.string()), fmt::arg("programs", programs_folder()),
                                  fmt::arg("own", own.path.string()), fmt::arg("command", command)));
  auto const status =
      std::system(fmt::format("bash {0}/script >{0}/out 2>{0}/err </dev/null", own.path.string()).c_str());
  return {WEXITSTATUS(status), own.read("out"), own.read("err"), own.read("faults")};
}

}  // namespace ferry::test
