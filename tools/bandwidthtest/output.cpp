#include "output.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "results/query.hpp"

namespace ferry::bandwidthtest {
namespace {

std::string section(Request const& request, std::string const& name, Results const& results, std::size_t devices) {
  bool const inside = meaning_of(name).kind == CaseKind::device_copy;
  bool const upload = name == case_name({CaseKind::host_copy, Direction::upload});
  bool const pageable = request.memory == MemoryKind::pageable;
  bool const combined = request.memory == MemoryKind::write_combined;
  std::string const memory = pageable ? "-Paged" : (combined ? "-Pinned-WriteCombined" : "-Pinned");
  auto const tag = inside ? "D2D" : (upload ? "H2D" : "D2H") + memory;

  std::string rows;
  for (auto const& same : group_by(results, [](Result const& result) { return result.bytes; })) {
    if (same.size() != devices) continue;
    auto const size = same[0]->bytes.value_or(0);
    double rate = 0;
    for (auto const* result : same) rate += result->gb_per_s().value_or(0) * (inside ? 2 : 1);
    rows += request.csv
                ? fmt::format(
                      "bandwidthTest-{}, Bandwidth = {:.1f} GB/s, Time = {:.5f} s, Size = {} bytes, NumDevsUsed = {}\n",
                      tag, rate, static_cast<double>(size) / rate / 1e9, size, devices)
                : fmt::format("   {}\t\t\t{}{:.1f}\n", size, size < 10'000 ? "\t" : "", rate);
  }
  if (rows.empty()) return rows;
  auto const dots = request.mode == "shmoo" ? std::string(request.sizes.size(), '.') + '\n' : "";
  if (request.csv) return dots + rows;
  // The sample ends it with no newline.
  auto const* const notice = request.write_combined ? " Write-Combined Memory Writes are Enabled" : "";
  return fmt::format(
      "{} {} Bandwidth, {} Device(s)\n {} Memory Transfers\n{}   Transfer Size (Bytes)\tBandwidth(GB/s)\n{}\n", dots,
      inside ? "Device to Device" : (upload ? "Host to Device" : "Device to Host"), devices,
      pageable ? "PAGEABLE" : "PINNED", notice, rows);
}

}  // namespace

bool passed(Report const& report) {
  if (!ended_well(report)) return false;
  return !report.results.empty() && std::ranges::all_of(report.results, &Result::verified);
}

std::string render_output(Request const& request, Report const& report) {
  std::string text = "[CUDA Bandwidth Test] - Starting...\nRunning on...\n\n";
  auto number = parse_digits(request.device).value_or(0);
  for (auto const& device : report.devices) text += fmt::format(" Device {}: {}\n", number++, printable(device.name));
  text += fmt::format(" {:c}{} Mode\n\n", request.mode[0] - 'a' + 'A', request.mode.substr(1));
  for (auto const& name : request.cases) {
    auto const own =
        filter(results_with(report, Status::ok), [&](Result const& result) { return result.name == name; });
    text += section(request, name, own, report.devices.size());
  }
  return text + (passed(report) ? "Result = PASS\n" : "Result = FAIL\n");
}

}  // namespace ferry::bandwidthtest
