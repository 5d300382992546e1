#include "report/data/prometheus.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/strings.hpp"
#include "report/names.hpp"
#include "results/dates.hpp"
#include "results/link.hpp"
#include "results/query.hpp"

namespace ferry {
namespace {

using Labels = std::map<std::string, std::string>;

Labels operator+(Labels first, Labels second) {
  first.merge(second);
  return first;
}

class Gauges {
 public:
  /// A collector refuses a whole file that has one series twice, so the first value stands.
  void set(std::string const& name, std::string const& help, Labels const& labels, std::optional<double> value) {
    if (!value) return;
    std::string list;
    for (auto const& [label, text] : labels) {
      if (text.empty()) continue;
      list += (list.empty() ? "{" : ",") + label + "=\"";
      for (char const c : printable(text)) list += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
      list += '"';
    }
    families_[{name, help}].try_emplace(list.empty() ? list : list + '}', *value);
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (auto const& [family, series] : families_) {
      text += fmt::format("# HELP ferry_{0} {1}\n# TYPE ferry_{0} gauge\n", family.first, family.second);
      for (auto const& [labels, value] : series) text += fmt::format("ferry_{}{} {}\n", family.first, labels, value);
    }
    return text;
  }

 private:
  std::map<std::pair<std::string, std::string>, std::map<std::string, double>> families_;
};

std::optional<double> bytes_per_second(std::optional<double> gb_per_s) {
  return gb_per_s ? std::optional(*gb_per_s * 1e9) : std::nullopt;
}

Labels labels_of(Result const& result, std::string const& host) {
  Labels labels{{"host", host},
                {"case", result.name},
                {"device", result.device},
                {"peer", result.peer},
                {"clock", std::string(to_string(result.clock))}};
  for (auto const& [axis, value] : result.axes) {
    auto name = lower(axis);
    std::ranges::replace_if(
        name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
    if (labels.contains(name) || name < "a" || name == "le" || name == "quantile") name.insert(0, "axis_");
    labels[name] = std::visit([](auto const& each) { return fmt::to_string(each); }, value);
  }
  return labels;
}

void set_reading(Gauges& gauges, JudgedDevice const& device, JudgedDevice::Reading const& reading) {
  auto const set = [&](std::string const& name, double in_base_unit, std::string const& label = "figure") {
    gauges.set("doctor_" + name, "A figure of a device, as the doctor judged it.",
               {{"host", device.host}, {"device", device.id}, {label, std::string(reading.figure)}},
               reading.value * in_base_unit);
  };
  switch (reading.unit) {
    case FigureUnit::gb_per_s:
      return set("bandwidth_bytes_per_second", 1e9, "copy");
    case FigureUnit::gop_per_s:
      return set("arithmetic_operations_per_second", 1e9);
    case FigureUnit::ns:
      return set("operation_seconds", 1e-9);
    case FigureUnit::mhz:
      return set("clock_hertz", 1e6);
    case FigureUnit::watts:
      return set("power_watts", 1);
    case FigureUnit::gop_per_joule:
      return set("arithmetic_operations_per_joule", 1e9);
    case FigureUnit::bytes:
      return set("size_bytes", 1);
  }
}

/// node_exporter refuses a file whose samples have timestamps, so a time is a gauge of its own.
std::optional<double> unix_seconds(std::optional<Moment> time) {
  return time ? std::optional(time->time_since_epoch().count()) : std::nullopt;
}

void set_times(Gauges& gauges, Context const& context) {
  gauges.set("run_timestamp_seconds", "When the run began.", {{"host", context.host}},
             unix_seconds(parse_date(context.date)));
}

void set_times(Gauges& gauges, Diagnosis const& diagnosis) {
  gauges.set("doctor_timestamp_seconds", "When the doctor ran.", {}, unix_seconds(diagnosis.judged_at));
  for (auto const& node : diagnosis.nodes) {
    gauges.set("doctor_result_timestamp_seconds", "When a host's oldest result was made.", {{"host", node.name}},
               unix_seconds(node.measured_at));
  }
}

}  // namespace

std::string render_prometheus(Report const& report) {
  Gauges gauges;
  set_times(gauges, report.context);
  auto const& host = report.context.host;
  gauges.set("run_complete", "Whether the run reached its end.", {{"host", host}}, report.complete ? 1 : 0);
  for (auto const& [name, value] : report.context.labels) {
    gauges.set("run_label", "A --label of the run.", {{"host", host}, {"name", name}, {"value", value}}, 1);
  }
  for (auto const& device : report.devices) {
    Labels const labels{{"host", host}, {"device", device.id}};
    gauges.set("device_info", "A device's facts.",
               labels + Labels{{"name", device.name}, {"driver", device.driver}, {"pci", device.pci}}, 1);
    gauges.set("link_ceiling_bytes_per_second", "What the PCIe link carries each way, as it ran under load.", labels,
               bytes_per_second(ceiling_of(loaded_link(device).value_or(LinkSpeed{}))));
  }
  auto const set_failed = [&](Labels const& labels, bool failed) {
    gauges.set("case_failed", "Whether a case had wrong data, a driver error or a hang.", labels, failed ? 1 : 0);
  };
  for (auto const& burn_in : report.burn_ins) {
    set_failed({{"host", host}, {"case", "burn-in"}, {"device", burn_in.device}}, !burn_in.failure.empty());
  }
  for (auto const& result : report.results) {
    if (result.status == Status::skipped) continue;
    auto const labels = labels_of(result, host);
    set_failed(labels, result.status == Status::failed);
    gauges.set("bandwidth_bytes_per_second", "Payload over the median time.", labels,
               bytes_per_second(result.gb_per_s()));
    if (auto const rate = result.gop_per_s()) {
      gauges.set("arithmetic_operations_per_second", "Arithmetic over the median time; a multiply-add is two.", labels,
                 *rate * 1e9);
    }
    if (result.time)
      gauges.set("operation_seconds", "The median time of one operation.", labels, Seconds(result.time->p50).count());
  }
  return gauges.text();
}

std::string render_prometheus(Diagnosis const& diagnosis) {
  Gauges gauges;
  set_times(gauges, diagnosis);
  for (auto const verdict : {Verdict::pass, Verdict::warn, Verdict::unknown, Verdict::fail}) {
    Labels const state{{"verdict", std::string(name_of(verdict))}};
    gauges.set("doctor_verdict", "1 for the verdict on the whole.", state, diagnosis.verdict == verdict ? 1 : 0);
    for (auto const& device : diagnosis.devices) {
      gauges.set("doctor_device_verdict", "1 for the verdict on a device.",
                 state + Labels{{"host", device.host}, {"device", device.id}}, device.verdict == verdict ? 1 : 0);
    }
  }
  for (auto const& device : diagnosis.devices) {
    for (auto const& reading : device.readings) set_reading(gauges, device, reading);
  }
  std::map<std::pair<HealthCheck, CheckOutcome>, double> devices;
  for (auto const& device : diagnosis.devices) {
    for (auto const& [check, outcome] : device.checks) ++devices[{check, outcome}];
  }
  for (auto const& [key, count] : devices) {
    gauges.set("doctor_check_devices", "The devices on which a check came out so.",
               {{"check", std::string(name_of(key.first))}, {"outcome", std::string(name_of(key.second))}}, count);
  }
  for (auto const& finding : diagnosis.findings) {
    gauges.set("doctor_finding", "1 for each finding.",
               {{"host", finding.host},
                {"device", finding.device},
                {"code", std::string(name_of(finding.code))},
                {"severity", std::string(name_of(finding.severity))}},
               1);
  }
  return gauges.text();
}

}  // namespace ferry
