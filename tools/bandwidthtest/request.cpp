#include "request.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "measure/plan/axis.hpp"
#include "report/names.hpp"

namespace ferry::bandwidthtest {
namespace {

using Range = std::map<std::string, std::uint64_t>;

std::vector<std::uint64_t> sizes_of(std::string const& mode, Range const& range) {
  if (mode != "range" && !range.empty()) throw UsageError("--start, --end and --increment need --mode=range");
  if (mode == "quick") return {32'000'000};
  std::string list =
      "1kB..20kB:+1kB,22kB..50kB:+2kB,60kB..100kB:+10kB,200kB..1MB:+100kB,2MB..16MB:+1MB,18MB..32MB:+2MB,36MB..68MB:+"
      "4MB";
  if (mode == "range") {
    if (range.size() != 3) throw UsageError("--mode=range needs --start, --end and --increment");
    if (range.at("start") > range.at("end")) throw UsageError("--start is above --end");
    list = std::to_string(range.at("start")) + ".." + std::to_string(range.at("end")) + ":+" +
           std::to_string(range.at("increment"));
  }
  std::vector<std::uint64_t> sizes;
  for (auto const& value : parse_values(Axis::bytes("size", ""), list)) sizes.push_back(std::get<std::uint64_t>(value));
  return sizes;
}

}  // namespace

std::optional<Request> parse_request(Arguments arguments) {
  using Text = std::string const&;
  Request request;
  Range range;
  std::set<std::string> given;
  auto const toggle = [&](Text name, Text help) {
    return Flag{name, "", help, [&given, name](Text) { given.insert(name); }};
  };
  auto const bound = [&](Text name, Text help) {
    return Flag{name, "BYTES", help,
                [&range, name](Text text) { range[name] = parse_quantity("--" + name, text, 1, 1024 * GiB); }};
  };
  Flags const flags{
      toggle("csv", "print the results as CSV"),
      {"device", "N|all", "a GPU's number (0); all adds up runs made one at a time; or an id from `ferry devices`",
       [&](Text which) { request.device = which; }},
      {"memory", "KIND", "pinned (the default) or pageable",
       [&](Text kind) {
         if (kind != "pinned" && kind != "pageable") refuse_choice("memory", kind, {"pinned", "pageable"});
         request.memory = parse_name<MemoryKind>("memory", kind);
       }},
      {"mode", "MODE", "quick (the default), range or shmoo",
       [&](Text mode) {
         if (mode != "quick" && mode != "range" && mode != "shmoo")
           refuse_choice("mode", mode, {"quick", "range", "shmoo"});
         request.mode = mode;
       }},
      toggle("htod", "host to device; with none of these three, all are measured"),
      toggle("dtoh", "device to host"),
      toggle("dtod", "device to device, counted as read + write"),
      toggle("wc", "make pinned memory write-combined"),
      toggle("cputiming", "time on the host"),
      toggle("noprompt", "has no effect"),
      bound("start", "the range's first size"),
      bound("end", "its last"),
      bound("increment", "its step")};

  // Scripts write these with two dashes, one or none, and in either case.
  for (auto& argument : arguments) {
    if (argument != "-h")
      argument = "--" + lower(argument.substr(std::min(argument.find_first_not_of('-'), argument.size())));
  }
  if (!parse_arguments(arguments, {"bandwidthTest",
                                   "NVIDIA's former sample, with its flags and output, on Ferry's verified cases and "
                                   "any vendor's GPU.\nWrite a value as --flag=value.",
                                   flags}))
    return std::nullopt;

  bool const all = !given.contains("htod") && !given.contains("dtoh") && !given.contains("dtod");
  if (all || given.contains("htod")) request.cases.emplace_back("upload:aligned");
  if (all || given.contains("dtoh")) request.cases.emplace_back("download:aligned");
  if (all || given.contains("dtod")) request.cases.emplace_back("device:copy");
  if (given.contains("wc") && request.memory == MemoryKind::pinned) request.memory = MemoryKind::write_combined;
  request.csv = given.contains("csv");
  request.cpu_timing = given.contains("cputiming");
  request.sizes = sizes_of(request.mode, range);
  return request;
}

}  // namespace ferry::bandwidthtest
