#include <algorithm>
#include <ctime>
#include <iostream>
#include <map>
#include <random>

#include <fmt/format.h>

#include <ferry/transfer.hpp>

#include "arena.hpp"
#include "bare.hpp"
#include "base/pages.hpp"
#include "base/quantity.hpp"
#include "results/statistics.hpp"
#include "subjects.hpp"
#include "tuned.hpp"

namespace ferry::bench {
namespace {

/// Submits one copy.
using Copy = std::function<void(View source, View target)>;

/// Where the two ends of each copy come from.
struct Ends {
  Arena* source;
  Arena* target;
  std::uint64_t size;
  std::uint64_t source_offset = 0;
  std::uint64_t target_offset = 0;
};

class Rig {
 public:
  explicit Rig(Setup const& setup) : setup(setup) {}

  Contender timed(Ends const& way, Copy const& copy, Figures* cpu_times = nullptr) const {
    return [=, this] {
      auto const calls = std::clamp<std::uint64_t>(64 * MiB / way.size, 1, 100);
      auto const start = std::clock();
      auto const time = time_calls(calls, [&] {
        copy(way.source->next(way.size, way.source_offset), way.target->next(way.size, way.target_offset));
        queue->finish();
      });
      auto const cpu_time = 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      if (cpu_times != nullptr) cpu_times->push_back(cpu_time / static_cast<double>(calls));
      return time;
    };
  }

  /// A new Transfer, as in a program that makes only such copies.
  void tune_to(Ends const& way, Copy const& copy) {
    transfer = Transfer(setup.device);
    run_until_tuned(transfer, timed(way, copy));
  }

  Ends crossing(bool upload, Arena& host, std::uint64_t size) {
    return upload ? Ends{&host, &remote, size} : Ends{&remote, &host, size};
  }

  void add_row(std::string const& what, Ends const& way, Copy const& driver, Copy const& ours,
               std::string const& other_name = {}, Contender const& other = {}) {
    tune_to(way, ours);
    Figures driver_cpu;
    Figures our_cpu;
    std::vector contenders{timed(way, driver, &driver_cpu), timed(way, ours, &our_cpu)};
    if (other) contenders.push_back(other);
    auto const times = alternate(contenders, setup.rounds);
    table.rows.push_back({what, typical_time(times[0]), typical_time(times[1]), ratio(times[0], times[1]),
                          other ? fmt::format("{} of {}", ratio(times[2], times[1]), other_name) : "",
                          typical_time(driver_cpu), typical_time(our_cpu)});
  }

  Setup const& setup;
  std::unique_ptr<Queue> queue = setup.device->make_queue();
  Arena pageable{*setup.device, MemoryKind::pageable, GiB};
  Arena pinned{*setup.device, MemoryKind::pinned, GiB};
  Arena remote{*setup.device, MemoryKind::device, GiB};
  Arena other_remote{*setup.device, MemoryKind::device, GiB};
  Transfer transfer{setup.device};
  Copy plain = [this](View source, View target) { queue->copy(source, target); };
  Copy tuned = [this](View source, View target) { transfer.copy(*queue, source, target); };
  doc::Table table{{{"copy"},
                    {"driver"},
                    {"Transfer"},
                    {"speed-up"},
                    {"speed beside another"},
                    {"driver's CPU"},
                    {"Transfer's CPU"}}};
};

std::string way_name(bool upload) { return upload ? "upload" : "download"; }

void add_misaligned(Rig& rig) {
  auto const aligned = rig.timed({&rig.remote, &rig.other_remote, GiB}, rig.plain);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> offsets{{0, 1}, {5, 11}, {4, 4}};
  for (std::uint64_t from = 1; from < 16; ++from) offsets.emplace_back(from, 0);
  for (auto const& [from, to] : offsets) {
    rig.add_row(fmt::format("device copy, 1 GiB, offsets {} and {}", from, to),
                {&rig.remote, &rig.other_remote, GiB, from, to}, rig.plain, rig.tuned, "aligned", aligned);
  }
  auto way = rig.crossing(false, rig.pinned, 256 * MiB);
  auto const at_0 = rig.timed(way, rig.plain);
  way.target_offset = 4;
  rig.add_row("pinned download, 256 MiB, offset 4", way, rig.plain, rig.tuned, "aligned", at_0);
}

void add_pieces(Rig& rig, bool upload, bool pinned, std::uint64_t gap) {
  constexpr std::uint64_t count = 10'000;
  auto const pitch = KiB + gap;
  std::vector<std::uint64_t> sources(count);
  for (std::uint64_t i = 0; i < count; ++i) sources[i] = i * pitch;
  auto targets = sources;
  std::mt19937 random(1);
  std::ranges::shuffle(sources, random);
  std::ranges::shuffle(targets, random);
  auto const list = [&] {
    std::vector<Piece> pieces(count);
    for (std::uint64_t i = 0; i < count; ++i) pieces[i] = {sources[i], targets[i], KiB};
    return pieces;
  };

  auto const way = rig.crossing(upload, pinned ? rig.pinned : rig.pageable, count * pitch);
  Contender batched;
#ifdef FERRY_WITH_CUDA
  if (pinned && rig.setup.device->info().backend == "cuda") {
    batched = rig.timed(way, [&](View source, View target) { cuda_batch(*rig.queue, source, target, list()); });
  }
#endif
  rig.add_row(
      fmt::format("{} {}, 10,000 × 1 KiB, gaps of {}", pinned ? "pinned" : "pageable", way_name(upload),
                  format_size(gap)),
      way,
      [&](View source, View target) {
        for (std::uint64_t i = 0; i < count; ++i)
          rig.plain(source.slice(sources[i], KiB), target.slice(targets[i], KiB));
      },
      [&](View source, View target) { rig.transfer.copy(*rig.queue, source, target, list()); }, "the batch call",
      batched);
}

void add_rows(Rig& rig, bool upload, bool pinned, Rect const& rect) {
  rig.add_row(
      fmt::format("{} {}, {} rows of {} at pitch {}", pinned ? "pinned" : "pageable", way_name(upload), rect.rows,
                  format_size(rect.row_bytes), rect.source_pitch),
      rig.crossing(upload, pinned ? rig.pinned : rig.pageable, rect.source_extent()),
      [&](View source, View target) { rig.queue->copy(source, target, rect); },
      [&](View source, View target) { rig.transfer.copy(*rig.queue, source, target, rect); });
}

}  // namespace

doc::Table transfer(Setup const& setup) {
  Rig rig(setup);
  for (auto const size : {256 * MiB, 16 * MiB}) {
    for (bool const upload : {true, false}) {
      rig.add_row(fmt::format("pageable {}, {}", way_name(upload), format_size(size)),
                  rig.crossing(upload, rig.pageable, size), rig.plain, rig.tuned, "pinned",
                  rig.timed(rig.crossing(upload, rig.pinned, size), rig.plain));
    }
  }
  add_misaligned(rig);
  for (bool const pinned : {true, false}) {
    for (bool const upload : {true, false}) add_pieces(rig, upload, pinned, KiB);
  }
  add_pieces(rig, true, true, 128);
  // The operands are further rectangles: rows, bytes and pitch.
  std::vector<Rect> rects{{MiB, 8, 256, 256}};
  for (std::size_t i = 0; i + 2 < setup.operands.size(); i += 3) {
    auto const number = [&](std::size_t at) { return parse_quantity("operand", setup.operands[i + at], 1, GiB); };
    rects.push_back({number(0), number(1), number(2), number(2)});
  }
  for (auto const& rect : rects) {
    for (bool const pinned : {false, true}) {
      for (bool const upload : {true, false}) add_rows(rig, upload, pinned, rect);
    }
  }
  return rig.table;
}

doc::Table pageable_on_request(Setup const& setup) {
  constexpr auto size = 256 * MiB;
  Rig rig(setup);
  auto const download_into_new_memory = [&] {
    auto const pages = map_pages(size);
    rig.tuned(rig.remote.next(size), host_view(pages.get(), size));
    rig.queue->finish();
  };
  std::map<std::string, Contender> const requests{
      {"upload", rig.timed(rig.crossing(true, rig.pageable, size), rig.tuned)},
      {"download", rig.timed(rig.crossing(false, rig.pageable, size), rig.tuned)},
      {"download into new memory", [&] { return time_calls(1, download_into_new_memory); }}};
  for (auto const& [name, contender] : requests) run_until_tuned(rig.transfer, contender);
  for (std::string line; std::getline(std::cin, line);) std::cout << requests.at(line)() << std::endl;
  return {};
}

doc::Table transfer_sizes(Setup const& setup) {
  Rig rig(setup);
  std::vector<std::pair<std::string, Ends>> const ways{
      {"pageable upload", {&rig.pageable, &rig.remote, 0}},
      {"pageable download", {&rig.remote, &rig.pageable, 0}},
      {"pinned upload", {&rig.pinned, &rig.remote, 0}},
      {"pinned download, offset 4", {&rig.remote, &rig.pinned, 0, 0, 4}},
      {"device, offset 1", {&rig.remote, &rig.other_remote, 0, 1}}};
  doc::Table table{{{"speed-up"}}};
  for (auto const& way : ways) table.columns.push_back({way.first});
  for (std::uint64_t size = 1; size <= GiB; size *= size >= 256 * KiB && size < 16 * MiB ? 2 : 4) {
    auto& row = table.rows.emplace_back(1, format_size(size));
    for (auto [name, way] : ways) {
      way.size = size;
      rig.tune_to(way, rig.tuned);
      auto const times = alternate({rig.timed(way, rig.plain), rig.timed(way, rig.tuned)}, setup.rounds);
      Figures excess(setup.rounds);
      std::ranges::transform(times[1], times[0], excess.begin(), [](double ours, double driver) {
        return ours - driver - std::max(0.05 * driver, 1000.0);
      });
      row.push_back(ratio(times[0], times[1]) + (median(excess) > 0 ? " SLOWER" : ""));
    }
  }
  return table;
}

}  // namespace ferry::bench
