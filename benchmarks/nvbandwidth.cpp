#include <array>
#include <cstdio>
#include <filesystem>
#include <map>
#include <sstream>

#include <fmt/format.h>

#include <ferry/run.hpp>
#include <ferry/suites.hpp>

#include "base/quantity.hpp"
#include "paired.hpp"
#include "results/statistics.hpp"
#include "subjects.hpp"

namespace ferry::bench {
namespace {

struct Match {
  std::string test;
  std::string name;
  std::string method;
  std::optional<std::size_t> lane{};
};

std::vector<Match> matches() {
  return {{"host_to_device_memcpy_ce", "upload:aligned", "driver"},
          {"device_to_host_memcpy_ce", "download:aligned", "driver"},
          {"host_to_device_bidirectional_memcpy_ce", "duplex:both", "driver", 0},
          {"device_to_host_bidirectional_memcpy_ce", "duplex:both", "driver", 1},
          {"host_to_device_memcpy_sm", "upload:aligned", "kernel"},
          {"device_to_host_memcpy_sm", "download:aligned", "kernel"},
          {"device_local_copy", "device:copy", "driver"}};
}

/// GB/s by test. With one GPU, a test's sum is that GPU's figure.
std::map<std::string, double> run_nvbandwidth(std::string const& path) {
  auto command = "'" + path + "' -t";
  for (auto const& match : matches()) command += ' ' + match.test;
  std::shared_ptr<FILE> const output(popen(command.c_str(), "r"), pclose);
  std::map<std::string, double> rates;
  for (std::array<char, 512> line{}; output && fgets(line.data(), line.size(), output.get()) != nullptr;) {
    std::istringstream words(line.data());
    if (std::string sum, test; words >> sum >> test && sum == "SUM") words >> rates[test];
  }
  if (rates.size() != matches().size()) throw Error(command + " did not give a figure for each test");
  return rates;
}

std::map<std::string, double> run_ferry(Setup const& setup) {
  std::map<std::string, double> rates;
  std::vector<Result> results;
  for (auto const& match : matches()) {
    Selection selection{{match.name}, {{"size", "512MiB"}, {"depth", "16"}, {"method", match.method}}};
    if (match.name != "device:copy") selection.axes["memory"] = "pinned";
    if (match.lane != 1) {
      results = run(suites::everything(), setup.device, selection,
                    {.clock = Clock::device, .iterations = 3, .warmup_iterations = 1});
    }
    rates[match.test] = 512.0 * MiB / median_time(results);
    if (match.lane) rates[match.test] = results[0].parts.at(*match.lane).gb_per_s;
  }
  return rates;
}

/// The same cases as a user would run them, and all at the size that the large ones have by default.
void run_ferry_program() {
  auto const command = fmt::format(
      "'{}' run --test-case '*:aligned,duplex:both,device:copy' --size 128MiB --memory pinned --method driver,kernel "
      ">&2",
      std::filesystem::canonical("/proc/self/exe").replace_filename("ferry").string());
  if (std::system(command.c_str()) != 0) throw Error(command + " failed");
}

}  // namespace

doc::Table nvbandwidth(Setup const& setup) {
  if (setup.operands.size() != 1) throw UsageError("give the path of nvbandwidth, and let it see only one GPU");
  std::map<std::string, Figures> theirs;
  std::map<std::string, Figures> ours;
  Figures durations;
  Figures our_durations;
  for (std::size_t round = 0; round < setup.rounds; ++round) {
    durations.push_back(time_calls(1, [&] {
      for (auto const& [test, rate] : run_nvbandwidth(setup.operands[0])) theirs[test].push_back(rate);
    }));
    for (auto const& [test, rate] : run_ferry(setup)) ours[test].push_back(rate);
    our_durations.push_back(time_calls(1, run_ferry_program));
  }

  doc::Table table{{{"nvbandwidth's test"}, {"its GB/s"}, {"Ferry's"}, {"Ferry over nvbandwidth"}}};
  for (auto const& match : matches()) {
    auto const& test = match.test;
    table.rows.push_back({test, format_figure(median(theirs[test])), format_figure(median(ours[test])),
                          ratio(ours[test], theirs[test])});
  }
  table.rows.push_back(
      {"running time", typical_time(durations), typical_time(our_durations), ratio(our_durations, durations)});
  return table;
}

}  // namespace ferry::bench
