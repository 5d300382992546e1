#include "results/readers/nvbandwidth.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/ranges.h>

#include "base/strings.hpp"
#include "results/case_table.hpp"
#include "results/trouble.hpp"

namespace ferry::nvbandwidth {
namespace {

constexpr std::size_t most_devices = 1024;

constexpr CaseMeaning upload{CaseKind::host_copy, Direction::upload};
constexpr CaseMeaning download{CaseKind::host_copy, Direction::download};

struct Meaning {
  std::string_view test;
  CaseMeaning as;
  std::optional<Method> method{};
  std::string_view partner{};  ///< gives the other direction
  bool both_ways = false;      ///< between peers
};

constexpr auto meanings = std::to_array<Meaning>({
    {"host_to_device_memcpy_ce", upload, Method::driver},
    {"device_to_host_memcpy_ce", download, Method::driver},
    {"host_to_device_memcpy_sm", upload, Method::kernel},
    {"device_to_host_memcpy_sm", download, Method::kernel},
    {"device_local_copy", {CaseKind::device_copy}, Method::driver},
    {"host_to_device_bidirectional_memcpy_ce",
     {CaseKind::duplex},
     Method::driver,
     "device_to_host_bidirectional_memcpy_ce"},
    {"host_to_device_bidirectional_memcpy_sm",
     {CaseKind::duplex},
     Method::kernel,
     "device_to_host_bidirectional_memcpy_sm"},
    {"host_to_all_memcpy_ce", {CaseKind::all_devices, Direction::upload}},
    {"all_to_host_memcpy_ce", {CaseKind::all_devices, Direction::download}},
    {"device_to_device_memcpy_read_ce", {CaseKind::peer_copy}},
    {.test = "device_to_device_bidirectional_memcpy_read_ce", .as = {CaseKind::peer_copy}, .both_ways = true},
    {"host_device_latency_sm", {CaseKind::read_latency}},
});

std::string id_of(std::size_t index) { return fmt::format("cuda:{}", index); }

/// "0: NAME (00000000:34:00): (HOST)", where older versions leave out the brackets.
void add_device(Report& report, Run const& run) {
  auto const index = report.devices.size();
  DeviceInfo device{.id = id_of(index), .backend = "cuda", .vendor = "NVIDIA", .driver = run.driver};
  std::string_view line = index < run.devices.size() ? std::string_view(run.devices[index]) : "";
  line = trim(line.substr(line.find(':') + 1));
  auto const take_bracket = [&](std::string_view opening) {
    auto const start = line.rfind(opening);
    if (start == std::string_view::npos || !line.ends_with(')')) return std::string();
    auto const inside = line.substr(0, line.size() - 1).substr(start + opening.size());
    line = line.substr(0, start);
    return std::string(inside);
  };
  if (auto const host = take_bracket(": ("); !host.empty()) report.context.host = host;
  if (auto const pci = take_bracket(" ("); pci.size() == 14) device.pci = lower(pci.substr(4)) + ".0";
  device.name = line;
  report.devices.push_back(device);
}

class Importer {
 public:
  explicit Importer(Run const& run) : run_(run) {}

  Report convert() {
    report_.context = {.host = run_.host, .imported_from = std::string(trim("nvbandwidth " + run_.version))};
    auto devices = run_.devices.size();
    for (auto const& test : run_.tests) {
      for (auto const& row : test.rows) devices = std::max(devices, row.size());
      devices = std::max<std::size_t>(devices, 1);
    }
    if (devices > most_devices) throw UsageError(fmt::format("it has more than {} devices", most_devices));
    while (report_.devices.size() < devices) add_device(report_, run_);

    for (auto const& meaning : meanings) {
      if (auto const* test = find(meaning.test)) add(meaning, *test);
    }
    std::vector<std::string> others;
    for (auto const& test : run_.tests) {
      if (test.status == Status::failed && !used_.contains(&test)) {
        report_.context.trouble =
            make_trouble(FindingCode::case_failed, fmt::format("{} failed: {}", test.name, test.reason));
      }
      if (test.status == Status::ok && !used_.contains(&test)) others.push_back(test.name);
    }
    if (!others.empty()) {
      report_.context.notes.push_back(
          fmt::format("Left out, as no case of Ferry's matches: {}.", fmt::join(others, ", ")));
    }
    if (!run_.error.empty())
      report_.context.trouble = make_trouble(FindingCode::case_failed, "nvbandwidth failed: " + run_.error);
    report_.complete = !report_.context.trouble && std::ranges::count(run_.tests, Status::failed, &Test::status) == 0;
    return report_;
  }

 private:
  [[nodiscard]] Test const* find(std::string_view name) const {
    auto const found = std::ranges::find(run_.tests, name, &Test::name);
    return found == run_.tests.end() ? nullptr : &*found;
  }

  Result& add_result(Meaning const& meaning, std::size_t device) {
    auto& result = report_.results.emplace_back(
        Result{.name = case_name(meaning.as), .device = id_of(device), .clock = Clock::device, .imported = true});
    if (meaning.as.kind == CaseKind::peer_copy) {
      result.axes.emplace_back("direction", meaning.both_ways ? "both" : "one-way");
    } else if (meaning.as.kind != CaseKind::device_copy) {
      result.axes.emplace_back("memory", "pinned");
    }
    if (meaning.as.kind == CaseKind::host_copy || meaning.as.kind == CaseKind::device_copy)
      result.axes.emplace_back("offset", 0U);
    if (meaning.method) result.axes.emplace_back("method", std::string(name_of(*meaning.method)));
    if (run_.small_buffer) result.warnings.emplace_back("nvbandwidth ran with a buffer below its default size");
    return result;
  }

  static std::optional<double> cell(Test const& test, std::size_t row, std::size_t column) {
    return row < test.rows.size() && column < test.rows[row].size() ? test.rows[row][column] : std::nullopt;
  }

  void add(Meaning const& meaning, Test const& test) {
    auto const* partner = meaning.as.kind == CaseKind::duplex ? find(meaning.partner) : &test;
    if (test.status != Status::ok) {
      auto& result = add_result(meaning, 0);
      result.status = test.status;
      result.reason = fmt::format("nvbandwidth {} {}{}{}", test.status == Status::failed ? "failed in" : "waived",
                                  test.name, test.reason.empty() ? "" : ": ", test.reason);
      used_.insert(&test);
    } else if (partner != nullptr && partner->status == Status::ok) {
      meaning.as.kind == CaseKind::peer_copy ? add_peers(meaning, test) : add_columns(meaning, test, *partner);
      used_.insert({&test, partner});
    }
  }

  void add_columns(Meaning const& meaning, Test const& test, Test const& partner) {
    std::vector<Part> all;
    for (std::size_t i = 0; i < report_.devices.size(); ++i) {
      auto const value = cell(test, 0, i);
      auto const other = cell(partner, 0, i);
      if (!value || !other) continue;
      if (meaning.as.kind == CaseKind::all_devices) {
        all.push_back({id_of(i), id_of(i), *value});
      } else if (meaning.as.kind == CaseKind::duplex) {
        set_parts(add_result(meaning, i), {{"upload", id_of(i), *value}, {"download", id_of(i), *other}});
      } else if (meaning.as.kind == CaseKind::read_latency) {
        add_result(meaning, i).time = Times{.p50 = Nanoseconds(*value)};
      } else {
        add_result(meaning, i).stated_gb_per_s = value;
      }
    }
    if (!all.empty()) set_parts(add_result(meaning, 0), all);
  }

  static void set_parts(Result& result, std::vector<Part> const& parts) {
    result.parts = parts;
    for (auto const& part : parts) result.stated_gb_per_s = result.stated_gb_per_s.value_or(0) + part.gb_per_s;
  }

  /// The row's device reads from the column's.
  void add_peers(Meaning const& meaning, Test const& test) {
    auto const count = report_.devices.size();
    for (std::size_t from = 0; from < count; ++from) {
      for (std::size_t to = 0; to < count; ++to) {
        auto value = cell(test, to, from);
        if (meaning.both_ways) {
          // From 0.6 on a third matrix has the total. Before, a cell is one direction.
          auto const back = cell(test, from, to);
          auto const sum = value && back ? std::optional(*value + *back) : std::nullopt;
          value = test.rows.size() == 3 * count ? cell(test, 2 * count + to, from) : sum;
        }
        if (!value || from == to) continue;
        auto& result = add_result(meaning, from);
        result.peer = id_of(to);
        result.stated_gb_per_s = value;
      }
    }
  }

  Run const& run_;
  Report report_;
  std::set<Test const*> used_;
};

}  // namespace

Report to_report(Run const& run) { return Importer(run).convert(); }

}  // namespace ferry::nvbandwidth
