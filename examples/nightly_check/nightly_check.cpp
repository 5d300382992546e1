// Usage: nightly_check NAME [BASELINE.json]
// Measures the copies that matter to you into NAME.json and NAME.html, holds them against an earlier night's, and has
// the doctor examine the device. Exits with 1 if either fails, and with 2 on an error.

#include <fstream>
#include <iostream>

#include <ferry/backends.hpp>
#include <ferry/checkup.hpp>
#include <ferry/compare.hpp>
#include <ferry/doctor.hpp>
#include <ferry/files.hpp>
#include <ferry/record.hpp>
#include <ferry/report.hpp>
#include <ferry/suites.hpp>

namespace {

void write_file(std::string const& path, std::string const& content) {
  std::ofstream file(path);
  file << content << std::flush;
  if (!file) throw ferry::Error("can't write " + path);
}

ferry::Report measure(std::shared_ptr<ferry::Device> const& device) {
  ferry::Selection const copies{.cases = {"upload:aligned"}, .axes = {{"size", "1MiB"}, {"memory", "pageable,pinned"}}};
  return ferry::record(ferry::suites::everything(), {device}, copies);
}

void save(ferry::Report const& report, std::string const& name) {
  write_file(name + ".json", ferry::render(report, {.format = ferry::Format::json}));
  write_file(name + ".html", ferry::render(report, {.format = ferry::Format::html}, ferry::findings_in(report)));
}

bool is_worse(ferry::Report const& report, std::string const& baseline_file) {
  auto const baseline = ferry::read_reports(baseline_file);
  // A baseline from a sick machine would make the same sickness look normal.
  std::cout << "The doctor on the baseline: " << to_string(ferry::diagnose(baseline.front()).verdict) << "\n\n";

  auto const comparison = ferry::compare({.runs = baseline, .name = "baseline"}, {.runs = {&report, 1}, .name = "now"});
  std::cout << ferry::render(comparison) << '\n';
  return comparison.verdict() == ferry::Verdict::fail;
}

bool is_unhealthy(std::shared_ptr<ferry::Device> const& device) {
  auto const checkup = ferry::check_devices({device});
  std::cout << ferry::render(checkup.diagnosis);
  return checkup.diagnosis.verdict == ferry::Verdict::fail;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3) throw ferry::UsageError("usage: nightly_check NAME [BASELINE.json]");
  auto const device = ferry::open_device();

  auto const report = measure(device);
  std::cout << ferry::render(report) << '\n';
  save(report, argv[1]);

  bool const worse = argc > 2 && is_worse(report, argv[2]);
  bool const unhealthy = is_unhealthy(device);
  return worse || unhealthy ? 1 : 0;
} catch (ferry::Error const& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
