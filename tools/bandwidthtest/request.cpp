#include "request.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "measure/plan/axis.hpp"
#include "report/names.hpp"
#include "results/case_table.hpp"

namespace ferry::bandwidthtest {
namespace {

/// The values of --start, --end and --increment, as they were typed.
using Range = std::map<std::string, std::string>;

std::vector<std::uint64_t> sizes_of(std::string const& mode, Range const& range) {
  if (mode == "quick") return {32'000'000};
  std::string list =
      "1kB..20kB:+1kB,22kB..50kB:+2kB,60kB..100kB:+10kB,200kB..1MB:+100kB,2MB..16MB:+1MB,18MB..32MB:+2MB,36MB..68MB:+"
      "4MB";
  if (mode == "range") {
    if (range.size() != 3) throw UsageError("--mode=range needs --start, --end and --increment");
    auto const bytes = [&](std::string const& name) {
      return parse_quantity("--" + name, range.at(name), 1, 1024 * GiB);
    };
    if (bytes("start") > bytes("end")) throw UsageError("--start is above --end");
    list = fmt::format("{}..{}:+{}", bytes("start"), bytes("end"), bytes("increment"));
  }
  std::vector<std::uint64_t> sizes;
  for (auto const& value : parse_values(Axis::bytes("size", ""), list)) sizes.push_back(std::get<std::uint64_t>(value));
  return sizes;
}

/// The arguments as Ferry's parser takes them. Scripts write a flag with two dashes, one or none, and in either case.
Arguments respell(Arguments const& arguments, Flags const& flags, Arguments& ignored) {
  Arguments known;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    auto const dashes = std::min(argument->find_first_not_of('-'), argument->size());
    auto const text = lower(argument->substr(dashes));
    auto const name = text.substr(0, text.find('='));
    auto const flag = std::ranges::find(flags, name, &Flag::name);
    if (*argument == "-h" || name == "help" || name == "version") {
      known.emplace_back(name == "version" ? "--version" : "--help");
    } else if (flag == flags.end()) {
      ignored.push_back(*argument);
    } else if (flag->value.empty()) {
      known.push_back("--" + name);
    } else {
      known.push_back("--" + text);
      bool const value_follows = text == name && std::next(argument) != arguments.end();
      if (value_follows) known.push_back(lower(*++argument));
    }
  }
  return known;
}

}  // namespace

std::optional<Request> parse_request(Arguments const& arguments) {
  using Text = std::string const&;
  Request request;
  Range range;
  std::set<std::string> given;
  auto const toggle = [&](Text name, Text help) {
    return Flag{name, "", help, [&given, name](Text) { given.insert(name); }};
  };
  auto const bound = [&](Text name, Text help) {
    return Flag{name, "BYTES", help, [&range, name](Text text) { range[name] = text; }};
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

  if (!parse_arguments(respell(arguments, flags, request.ignored),
                       {"bandwidthTest",
                        "NVIDIA's former sample, with its flags and output, on Ferry's verified cases and "
                        "any vendor's GPU.\nWrite a value as --flag=value.",
                        flags}))
    return std::nullopt;

  bool const all = !given.contains("htod") && !given.contains("dtoh") && !given.contains("dtod");
  if (all || given.contains("htod")) request.cases.push_back(case_name({CaseKind::host_copy, Direction::upload}));
  if (all || given.contains("dtoh")) request.cases.push_back(case_name({CaseKind::host_copy, Direction::download}));
  if (all || given.contains("dtod")) request.cases.push_back(case_name({CaseKind::device_copy}));
  request.write_combined = given.contains("wc");
  if (request.write_combined && request.memory == MemoryKind::pinned) request.memory = MemoryKind::write_combined;
  request.csv = given.contains("csv");
  request.cpu_timing = given.contains("cputiming");
  request.sizes = sizes_of(request.mode, range);
  if (request.mode != "range") {
    for (auto const& [name, text] : range) request.ignored.push_back(fmt::format("--{}={}", name, text));
  }
  return request;
}

}  // namespace ferry::bandwidthtest
