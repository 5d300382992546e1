// What a result file must hold beyond its list of fields.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/shell_words.hpp"
#include "results/link.hpp"
#include "results/readers/field_reader.hpp"
#include "results/readers/formats.hpp"
#include "results/result_fields.hpp"

namespace ferry {

// FieldReader finds these by their arguments, which it can't do in an unnamed namespace.

static void settle(Node const& node, Requirements const& required) {
  if (required.link && !ceiling_of(*required.link)) node.refuse("it names no PCIe link");
}

static void settle(Node const& /*node*/, Context& context) {
  // Ferry 0.1 told a share only by its flag.
  if (context.ferry_version.starts_with("0.1.") && context.command.find("--share") != nowhere) {
    context.share |= std::ranges::count(parse_shell_words(context.command), "--share") != 0;
  }
}

static void settle(Node const& node, Result& result) {
  if (result.status != Status::ok) return;
  if (result.bytes == 0U) result.bytes.reset();
  if (result.operations == 0U) result.operations.reset();

  auto const times = node["time_ns"];
  // Only a rate without a size has no time, and an import may have a lane's rate and no total.
  bool const only_rates = !result.bytes && (node["gb_per_s"] || (result.imported && !result.parts.empty()));
  if (!times && !only_rates) times.refuse("this field is missing");
  // With a percentile missing there is no distribution, only a typical time.
  auto const is_missing = [&](TimeField const& field) { return !times[field.name]; };
  if (times && std::ranges::any_of(time_fields, is_missing)) result.samples = 0;
  if (!result.gb_per_s()) result.stated_gb_per_s = node["gb_per_s"].figure();
}

static void settle(Node const& node, BurnIn const& /*burn_in*/) {
  double reached = 0;
  node["periods"].each_item([&](Node const& period) {
    auto const end = period["end_s"].number().value_or(0);
    if (end <= reached) period["end_s"].refuse("a period must end after the one before it");
    reached = end;
  });
}

static void settle(Node const& root, Report const& /*report*/) {
  std::set<std::string> ids;
  root["devices"].each_item([&](Node const& device) {
    auto const id = device["id"].text();
    if (!ids.insert(id).second) device.refuse("the device '" + id + "' is listed twice");
  });
  for (auto const* const list : {"results", "investigations", "self_tests", "burn_ins"}) {
    root[list].each_item([&](Node const& item) {
      auto const id = item["device"].text();
      if (!ids.contains(id)) item["device"].refuse("'" + id + "' is not among the devices");
    });
  }
}

Report from_ferry_json(Node const& root) {
  if (auto const version = root["format_version"].required().count().value_or(0); version != format_version) {
    root["format_version"].refuse(fmt::format("version {} is {}, and this Ferry reads version {}{}", version,
                                              version == 0 ? "unknown" : "newer", format_version,
                                              version == 0 ? "" : "; update Ferry"));
  }
  Report report;
  read_value(root, report, Number::plain);
  return report;
}

}  // namespace ferry
