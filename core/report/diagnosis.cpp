#include "report/diagnosis.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "results/link.hpp"
#include "results/statistics.hpp"

namespace ferry {
namespace {

using doc::Align;
using JudgedDevices = std::vector<JudgedDevice const*>;

constexpr auto copies = std::array{Figure::upload, Figure::download, Figure::device_copy};

std::string place_of(std::string const& host, std::string const& device, bool fleet) {
  return std::string(trim((fleet ? host : "") + ' ' + device));
}

doc::Table table_with(std::vector<doc::Column> columns, RateUnit unit) {
  for (auto const copy : copies)
    columns.push_back({fmt::format("{} {}", name_of(copy), copy == Figure::upload ? name_of(unit) : ""), Align::right});
  for (auto& column : columns) column.name = trim(column.name);
  return {columns};
}

doc::Table each_device(std::vector<JudgedDevice> const& devices, RateUnit unit) {
  auto table = table_with({{"device"}, {"name"}, {"verdict"}, {"link"}}, unit);
  for (auto const& device : devices) {
    std::vector<std::string> row{device.id, device.name, std::string(name_of(device.verdict)),
                                 device.link ? describe(*device.link) : ""};
    auto const ceiling = ceiling_of(device.link.value_or(LinkSpeed{}));
    for (auto const copy : copies) {
      auto& cell = row.emplace_back();
      if (!device.readings.contains(copy)) continue;
      auto const rate = device.readings.at(copy).gb_per_s;
      cell = format_rate(rate, unit) +
             (ceiling && copy != Figure::device_copy ? " (" + format_percent(rate / *ceiling) + ")" : "");
    }
    table.rows.push_back(row);
  }
  return table;
}

std::multimap<double, JudgedDevice const*> by_rate(JudgedDevices const& devices, Figure copy) {
  std::multimap<double, JudgedDevice const*> sorted;
  for (auto const* device : devices) {
    if (device->readings.contains(copy)) sorted.emplace(device->readings.at(copy).gb_per_s, device);
  }
  return sorted;
}

doc::Chart distribution(std::string const& model, Figure copy, std::multimap<double, JudgedDevice const*> const& sorted,
                        double usual, RateUnit unit) {
  constexpr std::size_t most_dots = 200;
  constexpr std::size_t most_labels = 8;
  doc::Chart chart{fmt::format("{}: {}", model, name_of(copy)),
                   {"devices, from the slowest"},
                   {std::string(name_of(unit))},
                   {{"usual"}, {"slow, with a finding", {}, false}},
                   {{in_unit(usual, unit), "median"}}};
  std::size_t rank = 0;
  for (auto const& [rate, device] : sorted) {
    bool const slow = device->verdict != Verdict::pass && device->readings.at(copy).slow;
    auto& dots = chart.series[slow ? 1 : 0].dots;
    auto const name = place_of(device->host, device->id, true);
    if (++rank % (sorted.size() / most_dots + 1) != 0 && !(slow && dots.size() < most_dots)) continue;
    dots.push_back({static_cast<double>(rank),
                    in_unit(rate, unit),
                    fmt::format("{}: {} {}", name, format_rate(rate, unit), name_of(unit)),
                    {},
                    slow && dots.size() < most_labels ? name : ""});
  }
  return chart;
}

Document each_model(std::vector<JudgedDevice> const& devices, RateUnit unit) {
  std::map<std::string, JudgedDevices> models;
  for (auto const& device : devices) models[device.name].push_back(&device);
  auto table = table_with({{"model, with its medians"}, {"healthy", Align::right}}, unit);
  Document document{table};
  for (auto const& [name, alike] : models) {
    std::vector row{
        name, fmt::format("{} of {}", std::ranges::count(alike, Verdict::pass, &JudgedDevice::verdict), alike.size())};
    for (auto const copy : copies) {
      auto const sorted = by_rate(alike, copy);
      std::vector<double> rates;
      for (auto const& entry : sorted) rates.push_back(entry.first);
      row.push_back(rates.empty() ? "" : format_rate(median(rates), unit));
      if (rates.size() > 1) document.emplace_back(distribution(name, copy, sorted, median(rates), unit));
    }
    table.rows.push_back(row);
  }
  document[0] = table;
  return document;
}

}  // namespace

Document list_findings(std::vector<Finding> const& findings, bool fleet) {
  constexpr auto tones = std::to_array({doc::Tone::plain, doc::Tone::warning, doc::Tone::bad});
  auto const routine = [&](Finding const& finding) {
    return fleet && finding.severity == Severity::info && !finding.not_judged;
  };
  std::map<FindingCode, std::size_t> repeats;
  for (auto const& finding : findings) repeats[finding.code] += routine(finding) ? 1U : 0U;

  Document document;
  if (!findings.empty()) document.emplace_back(doc::Heading{"Findings"});
  std::set<std::string_view> advised;
  for (auto const& finding : findings) {
    auto const count = routine(finding) ? std::exchange(repeats[finding.code], 0) : 1;
    if (count == 0) continue;
    auto place = place_of(finding.host, finding.device, fleet);
    if (count > 1) place += fmt::format(" and {} more", count - 1);
    document.emplace_back(doc::Paragraph{fmt::format("{} {}{}: {}", name_of(finding.severity), name_of(finding.code),
                                                     place.empty() ? "" : " on " + place, finding.message),
                                         tones.at(static_cast<std::size_t>(finding.severity))});
    if (advised.insert(finding.advice).second) document.emplace_back(doc::Paragraph{"  → " + finding.advice});
  }
  return document;
}

std::string describe(Diagnosis const& diagnosis) {
  std::string verdict(name_of(diagnosis.verdict));
  if (diagnosis.verdict == Verdict::pass || diagnosis.findings.empty()) return verdict;
  auto const& worst = diagnosis.findings[0];
  auto const place = place_of(worst.host, worst.device, diagnosis.hosts > 1);
  return fmt::format("{} ({}{})", verdict, name_of(worst.code), place.empty() ? "" : " on " + place);
}

Document summarise(Diagnosis const& diagnosis, RateUnit unit) {
  auto const& devices = diagnosis.devices;
  bool const fleet = diagnosis.hosts > 1;
  auto const where = fleet || devices.empty() ? counted(diagnosis.hosts, "host") : devices[0].host;
  Document document{doc::Heading{fmt::format("{} on {}", counted(devices.size(), "device"), where)}};
  if (!devices.empty()) document += fleet ? each_model(devices, unit) : Document{each_device(devices, unit)};
  document += list_findings(diagnosis.findings, fleet);
  document.emplace_back(doc::Heading{"Verdict"});
  document.emplace_back(doc::Paragraph{fmt::format("{}: {} of {} found healthy", describe(diagnosis),
                                                   std::ranges::count(devices, Verdict::pass, &JudgedDevice::verdict),
                                                   counted(devices.size(), "device")),
                                       tone_of(diagnosis.verdict)});
  return document;
}

Json to_json(Diagnosis const& diagnosis) {
  Json json{{"verdict", name_of(diagnosis.verdict)}, {"findings", Json::array()}, {"judged", Json::array()}};
  for (auto const& finding : diagnosis.findings) {
    Json entry{{"code", name_of(finding.code)}, {"severity", name_of(finding.severity)}, {"host", finding.host}};
    if (!finding.device.empty()) entry["device"] = finding.device;
    entry.update({{"message", finding.message}, {"advice", finding.advice}});
    json["findings"].push_back(std::move(entry));
  }
  for (auto const& device : diagnosis.devices) {
    Json entry{
        {"host", device.host}, {"device", device.id}, {"name", device.name}, {"verdict", name_of(device.verdict)}};
    for (auto const& [copy, reading] : device.readings)
      entry["gb_per_s"][std::string(name_of(copy))] = reading.gb_per_s;
    json["judged"].push_back(std::move(entry));
  }
  return json;
}

std::string render_csv(Diagnosis const& diagnosis) {
  auto text = csv_line({"severity", "code", "host", "device", "message", "advice"});
  for (auto const& each : diagnosis.findings) {
    text += csv_line({std::string(name_of(each.severity)), std::string(name_of(each.code)), each.host, each.device,
                      each.message, each.advice});
  }
  return text;
}

}  // namespace ferry
