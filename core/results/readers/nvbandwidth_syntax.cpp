// Reads nvbandwidth's two outputs. What its tests mean is in nvbandwidth.cpp.

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "results/readers/formats.hpp"
#include "results/readers/lines.hpp"
#include "results/readers/node.hpp"
#include "results/readers/nvbandwidth.hpp"

namespace ferry {
namespace {

using nvbandwidth::Run;
using nvbandwidth::Test;

/// Returns whether it is a cell at all.
bool add_cell(std::vector<std::optional<double>>& row, std::string_view text) {
  auto const value = text == "N/A" ? 0 : parse_decimal(text).value_or(-1);
  row.push_back(plausible(value) ? std::optional(value) : std::nullopt);
  return value == 0 || plausible(value);
}

bool is_test_name(std::string_view word) {
  return word.find('_') != std::string_view::npos &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos;
}

class TextReader {
 public:
  void operator()(std::size_t number, std::string_view line) {
    line_ = number;
    if (line.find(nvbandwidth::small_buffer_note) != std::string_view::npos) {
      small_buffer_ = true;
    } else if (consume(line, "nvbandwidth Version:")) {
      close_test();
      runs_.push_back({.version = std::string(trim(line))});
    } else if (!take_test_line(line) && !take_error(line) && !runs_.empty()) {
      open_ ? take_matrix_line(line) : take_fact(line);
    }
    previous_ = line;
  }

  std::vector<Run> finish() {
    close_test();
    for (auto const& run : runs_) {
      if (run.tests.empty() && run.error.empty()) refuse_at(line_, "it is cut off: nvbandwidth's output has no test");
    }
    return std::move(runs_);
  }

 private:
  Test& test() { return runs_.back().tests.back(); }

  bool take_test_line(std::string_view line) {
    bool const running = consume(line, "Running ");
    auto const name = [&] { return std::string(line.substr(0, line.find_first_of(".: "))); };
    if (!running && open_ && line.starts_with("Waived")) {
      test().status = Status::skipped;
      open_ = false;
      return true;
    }
    if (!(running || consume(line, "Waiving ") || consume(line, "Waived ")) || !is_test_name(name())) return false;
    close_test();
    // People paste a test without the banner.
    if (runs_.empty()) runs_.emplace_back();
    runs_.back().small_buffer |= std::exchange(small_buffer_, false);
    runs_.back().tests.push_back({.name = name(), .status = running ? Status::ok : Status::skipped});
    open_ = running;
    summed_ = false;
    columns_ = 0;
    return true;
  }

  bool take_error(std::string_view line) {
    bool const is_error = line.starts_with("ASSERT") || line.starts_with("ERROR") || line.starts_with("[CUDA_ERROR") ||
                          line.starts_with("[cudaError") || line.starts_with("Invalid value when checking");
    if (!is_error || runs_.empty() || (open_ && summed_)) return false;
    if (std::exchange(open_, false)) {
      test().status = Status::failed;
      test().reason = line;
    } else if (runs_.back().tests.empty()) {
      runs_.back().error = line;
    }
    return true;
  }

  void take_fact(std::string_view line) {
    auto& run = runs_.back();
    if (consume(line, "Driver Version: ")) run.driver = line;
    if (!run.tests.empty() || !consume(line, "Device ") || line.find(':') == std::string_view::npos) return;
    // From 0.8 on, the host's name stands alone before the first device.
    if (run.devices.empty() && previous_.find_first_of(" :<") == std::string::npos) run.host = previous_;
    run.devices.emplace_back(line);
  }

  void take_matrix_line(std::string_view line) {
    auto const words = split(line, ' ');
    if (words[0] == "SUM") {
      summed_ = true;
      columns_ = 0;
    } else if (words[0] == "0" &&
               std::ranges::all_of(words, [](auto const& word) { return parse_digits(word).has_value(); })) {
      summed_ = false;
      columns_ = words.size();
    } else if (columns_ != 0 && parse_digits(words[0])) {
      if (words.size() != columns_ + 1) {
        refuse_at(line_, fmt::format("a row of {} has {} cells, not {}", test().name, words.size() - 1, columns_));
      }
      auto& row = test().rows.emplace_back();
      for (auto const& word : std::span(words).subspan(1)) {
        if (!add_cell(row, word)) refuse_at(line_, fmt::format("'{:.40}' is not a figure", word));
      }
    }
  }

  void close_test() {
    if (std::exchange(open_, false) && !(summed_ && !test().rows.empty())) {
      refuse_at(line_, fmt::format("it is cut off: {} has no {}", test().name, summed_ ? "figures" : "SUM line"));
    }
  }

  std::vector<Run> runs_;
  std::string previous_;
  std::size_t line_ = 0;
  std::size_t columns_ = 0;
  bool open_ = false;
  bool summed_ = false;
  bool small_buffer_ = false;
};

Test read_test(Node const& node, std::string const& error) {
  Test test{node["name"].required().text()};
  node["bandwidth_matrix"].each_item([&](Node const& cells) {
    auto& row = test.rows.emplace_back();
    cells.each_item([&](Node const& cell) {
      if (!add_cell(row, cell.is_text() ? cell.text() : fmt::to_string(cell.number().value_or(0))))
        cell.refuse("not a figure");
    });
  });
  auto const status = node["status"].text();
  if (status != "Passed") test.status = status == "Waived" || status == "Not Found" ? Status::skipped : Status::failed;
  if (test.status == Status::failed) test.reason = node["error"] ? node["error"].text() : error;
  return test;
}

}  // namespace

std::vector<Report> parse_nvbandwidth_text(std::string_view text) {
  if (text.find("nvbandwidth Version") == std::string_view::npos && text.find("GPU(") == std::string_view::npos)
    return {};
  TextReader reader;
  for_each_line(text, std::ref(reader));
  std::vector<Report> reports;
  for (auto const& run : reader.finish()) reports.push_back(nvbandwidth::to_report(run));
  return reports;
}

Report from_nvbandwidth_json(Node const& root) {
  Run run{.version = root[root["version"] ? "version" : "git_version"].text(),
          .driver = root["Driver Version"].text(),
          .devices = root["GPU Device list"].texts(),
          .error = std::string(trim(root["error"].text())),
          .small_buffer = root["warning"].text().find(nvbandwidth::small_buffer_note) != std::string::npos};
  root["testcases"].each_item([&](Node const& node) {
    auto test = read_test(node, run.error);
    // A test that threw is listed again, with its outcome.
    if (!run.tests.empty() && run.tests.back().name == test.name) run.tests.pop_back();
    run.tests.push_back(std::move(test));
  });
  if (run.tests.empty() && run.error.empty()) root.refuse("there is no test and no error");
  return nvbandwidth::to_report(run);
}

}  // namespace ferry
