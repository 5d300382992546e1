#include <fmt/format.h>

#include "base/quantity.hpp"
#include "results/case_table.hpp"
#include "results/readers/formats.hpp"
#include "results/readers/lines.hpp"
#include "results/trouble.hpp"

namespace ferry {
namespace {

/// What the figures that follow are of.
struct Section {
  std::string name;
  std::string memory = "pinned";
  std::string unit{};
  std::uint64_t devices = 1;
  bool has_rows = false;
};

std::string case_of(std::string_view words) {
  if (words.starts_with("Host to Device") || words.starts_with("H2D"))
    return case_name({CaseKind::host_copy, Direction::upload});
  if (words.starts_with("Device to Host") || words.starts_with("D2H"))
    return case_name({CaseKind::host_copy, Direction::download});
  return words.starts_with("Device to Device") || words.starts_with("D2D") ? case_name({CaseKind::device_copy}) : "";
}

/// The word that is `index` words after `key`.
std::string word_after(std::string_view line, std::string_view key, std::size_t index = 0) {
  if (line.find(key) == nowhere) return {};
  auto const words = split(line.substr(line.find(key) + key.size(), 80), ' ');
  return index < words.size() ? words[index].substr(0, words[index].find_last_not_of(',') + 1) : "";
}

class Reader {
 public:
  void operator()(std::size_t number, std::string_view line) {
    line_ = number;
    if (line.find("[CUDA Bandwidth Test]") != nowhere) return start_run();
    if (auto const tag = line.find("bandwidthTest-"); tag != nowhere && !case_of(line.substr(tag + 14)).empty()) {
      return take_csv(line.substr(tag + 14));
    }
    if (!case_of(line).empty() && line.find(" Bandwidth, ") != nowhere) {
      close_section();
      section_ = {.name = case_of(line), .devices = parse_digits(word_after(line, "Bandwidth, ")).value_or(1)};
    } else if (line.starts_with("Result = ") || line.starts_with("CUDA error") || line.starts_with("cudaGetDevice")) {
      if (line != "Result = PASS" && !report().context.trouble) {
        report().context.trouble = make_trouble(FindingCode::case_failed, "bandwidthTest failed: " + std::string(line));
        report().complete = false;
        section_.reset();
      }
      close_section();
    } else if (section_) {
      take_section_line(*section_, line);
    } else if (auto const colon = line.find(": ");
               colon != nowhere && !reports_.empty() && line.starts_with("Device ")) {
      if (parse_digits(line.substr(7, colon - 7)) && report().results.empty() && report().devices.empty()) {
        add_device(std::string(line.substr(7, colon - 7)), std::string(line.substr(colon + 2)));
      }
    }
  }

  std::vector<Report> finish() {
    close_section();
    for (auto const& report : reports_) {
      if (report.results.empty() && !report.context.trouble)
        refuse_at(line_, "it is cut off: bandwidthTest's output has no figure");
    }
    return std::move(reports_);
  }

 private:
  void start_run() {
    close_section();
    reports_.push_back({.complete = true, .context = {.imported_from = "bandwidthTest"}});
  }

  Report& report() {
    if (reports_.empty()) start_run();
    return reports_.back();
  }

  void add_device(std::string const& number, std::string const& name) {
    report().devices.push_back({.id = "cuda:" + number, .backend = "cuda", .name = name});
  }

  void take_section_line(Section& section, std::string_view line) {
    auto const words = split(line, ' ');
    if (line.starts_with("PAGEABLE")) {
      section.memory = "pageable";
    } else if (line.starts_with("Write-Combined")) {
      section.memory = "write-combined";
    } else if (line.starts_with("Transfer Size")) {
      section.unit = line.find("(MB/s)") != nowhere ? "MB/s" : (line.find("(GB/s)") != nowhere ? "GB/s" : "");
    } else if (!section.unit.empty() && parse_digits(words[0]) && words.size() <= 2) {
      add_result(section, words[0], words.size() == 2 ? words[1] : "");
      section.has_rows = true;
    } else if (section.has_rows) {
      section_.reset();
    }
  }

  void take_csv(std::string_view line) {
    auto const tag = line.substr(0, line.find(','));
    auto const devices = parse_digits(word_after(line, "NumDevsUsed = "));
    if (!devices) refuse_at(line_, "it is cut off: the line has no NumDevsUsed");
    auto const* const pinned = tag.find("WriteCombined") != nowhere ? "write-combined" : "pinned";
    add_result({case_of(tag), tag.find("Paged") != nowhere ? "pageable" : pinned, word_after(line, "Bandwidth = ", 1),
                *devices},
               word_after(line, "Size = "), word_after(line, "Bandwidth = "));
  }

  void add_result(Section const& section, std::string const& size_text, std::string const& rate_text) {
    auto const size = parse_digits(size_text).value_or(0);
    auto rate = parse_decimal(rate_text).value_or(-1);
    // The tool always prints a decimal, so a figure without one has lost its end.
    if (size == 0 || (rate != 0 && !plausible(rate)) || rate_text.find('.') >= rate_text.size() - 1 ||
        (section.unit != "GB/s" && section.unit != "MB/s")) {
      refuse_at(line_, fmt::format("'{:.30}' bytes at '{:.30} {:.10}' is cut off, or no figure", size_text, rate_text,
                                   section.unit));
    }
    if (report().devices.empty()) add_device("0", "");
    bool const inside = meaning_of(section.name).kind == CaseKind::device_copy;
    Result result{.name = section.name,
                  .device = report().devices[0].id,
                  .axes = {{"size", size},
                           {"memory", section.memory},
                           {"offset", 0U},
                           {"method", std::string(name_of(Method::driver))}},
                  .clock = !inside && section.memory == "pageable" ? Clock::host : Clock::device,
                  .imported = true};
    if (inside) result.axes.erase(result.axes.begin() + 1);

    if (section.devices != 1 || rate == 0) {
      result.status = Status::skipped;
      result.reason = rate == 0 ? "bandwidthTest rounded the figure to zero"
                                : "bandwidthTest added up several devices, which is no device's rate; run it on one";
    } else {
      if (section.unit == "MB/s") {
        rate *= 1'024'000 / 1e9;
        result.warnings.emplace_back("its MB/s is taken as 1,024,000 B/s; a version before 7.5 means 2.4% more");
      }
      if (inside) result.metrics["traffic_gb_per_s"] = std::exchange(rate, rate / 2);
      result.bytes = size;
      result.time = Times{.p50 = Nanoseconds(static_cast<double>(size) / rate)};
    }
    report().results.push_back(std::move(result));
  }

  void close_section() {
    if (auto const section = std::exchange(section_, std::nullopt); section && !section->has_rows) {
      refuse_at(line_, "it is cut off: a heading has no figures under it");
    }
  }

  std::vector<Report> reports_;
  std::optional<Section> section_;
  std::size_t line_ = 0;
};

}  // namespace

std::vector<Report> parse_bandwidthtest(std::string_view text) {
  auto const has = [&](std::string_view mark) { return text.find(mark) != nowhere; };
  if (!has("[CUDA Bandwidth Test]") && !has("bandwidthTest-") && !has(" Bandwidth, ")) return {};
  Reader reader;
  for_each_line(text, std::ref(reader));
  return reader.finish();
}

}  // namespace ferry
