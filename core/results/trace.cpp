#include "results/trace.hpp"

#include <filesystem>
#include <limits>

#include <fmt/format.h>

#include "base/packages.hpp"
#include "base/strings.hpp"

namespace ferry {
namespace {

/// A sum that wrapped round could pass a budget.
std::uint64_t saturated_sum(std::uint64_t first, std::uint64_t second) {
  return first + std::min(second, std::numeric_limits<std::uint64_t>::max() - first);
}

}  // namespace

Tally& Tally::operator+=(Tally const& other) {
  calls = saturated_sum(calls, other.calls);
  bytes = saturated_sum(bytes, other.bytes);
  time += other.time;
  return *this;
}

std::string CallSite::name() const {
  auto const file_name = std::filesystem::path(file).filename().string();
  auto const package = package_of(file);
  auto const owner = package.empty() ? "" : fmt::format(" of {}", package);
  if (line != 0) return fmt::format("{}:{}{}", file_name, line, owner);
  if (stack.empty()) return "an unknown site";
  // Such code has no line of Python above it.
  if (!package.empty()) return "a thread" + owner;
  auto frame = stack.front();
  if (auto const start = frame.rfind(file); start != std::string::npos) frame.replace(start, file.size(), file_name);
  return frame;
}

Tally Trace::total() const {
  Tally sum;
  for (auto const& site : sites) sum += site.copies;
  return sum;
}

std::vector<std::string> Trace::gaps() const {
  auto reasons = unwatched;
  if (watched.empty() && sites.empty() && unwatched.empty()) {
    reasons.emplace_back(
        "no process was seen to use CUDA or OpenCL. One that clears its environment, changes user or runs in a "
        "container is out of sight");
  }
  if (dropped != 0) reasons.push_back(fmt::format("the records of {} were dropped", counted(dropped, "call")));
  if (running) reasons.emplace_back("the program was still running when this was saved");
  if (exit_code != 0) reasons.push_back(fmt::format("the program ended with code {}", exit_code));
  return reasons;
}

std::optional<Verdict> Trace::verdict() const {
  if (!budget) return std::nullopt;
  if (total().bytes > *budget) return Verdict::fail;
  return gaps().empty() ? Verdict::pass : Verdict::unknown;
}

}  // namespace ferry
