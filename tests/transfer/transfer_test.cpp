// Whatever the route, the data is that of a plain copy.

#include <barrier>
#include <random>
#include <thread>

#include "support/every_device.hpp"
#include "transfer/eager.hpp"

namespace ferry::test {
namespace {

using enum MemoryKind;

class Transfers : public OnDevice {
 protected:
  static constexpr std::uint64_t room = 400 * KiB;
  using Copy = std::function<Route(Transfer::Engine&, View source, View target, std::vector<Piece>& moved)>;

  std::uint64_t below(std::uint64_t limit) { return random() % limit; }
  Sharing any_sharing() { return below(2) == 0 ? Sharing::shared : Sharing::alone; }

  /// Compares random copies between each pair of kinds with a plain one on the host. Returns the routes taken.
  std::set<Route> compare(int cases, Copy const& copy) {
    std::set<Route> routes;
    for (bool const other_ways : {false, true}) {
      Transfer::Engine engine(device, eager(other_ways));
      auto const far = MemoryKind::device;
      for (auto const& kinds : {std::pair(pageable, far), {far, pageable}, {pinned, far}, {far, pinned}, {far, far}}) {
        auto const source = filled(kinds.first, room, random());
        auto const target = filled(kinds.second, room, random());
        auto const from = read(source.view());
        auto expected = read(target.view());
        for (int i = 0; i < cases; ++i) {
          std::vector<Piece> moved;
          routes.insert(copy(engine, source.view(), target.view(), moved));
          for (auto const& piece : moved) std::copy_n(from.data() + piece.source, piece.size, &expected[piece.target]);
          EXPECT_TRUE(read(target.view()) == expected) << to_string(kinds.first) << " to " << to_string(kinds.second);
        }
      }
    }
    return routes;
  }

  std::mt19937_64 random{7};
};
ON_EVERY_DEVICE(Transfers);
ON_THE_FAKE(Transfers);

TEST_P(Transfers, WholeCopiesMatchAtAnySizeAndOffset) {
  auto const routes = compare(12, [&](Transfer::Engine& engine, View source, View target, std::vector<Piece>& moved) {
    auto const size = below(2) == 0 ? (1 + below(20)) * 16 * KiB + below(3) - 1 : below(1U << below(19));
    auto const piece = moved.emplace_back(Piece{below(300), below(300), size});
    return engine.copy(*queue, source.slice(piece.source, size), target.slice(piece.target, size), any_sharing());
  });
  EXPECT_THAT(routes, IsSupersetOf({Route::staged, Route::split, Route::kernel}));
}

TEST_P(Transfers, PiecesMatchInAnySizeOrderAndAlignment) {
  auto const routes = compare(4, [&](Transfer::Engine& engine, View source, View target, std::vector<Piece>& moved) {
    auto const reach = below(2) == 0 ? 140 * KiB : room - 100;  // sources that lie close, or far apart
    for (auto at = below(50); at < room - 64 * KiB;) {
      auto const size = below(1U << below(17));
      moved.push_back({100 + below(reach - size), at, size});
      at += size + below(3) * below(40);
    }
    std::ranges::shuffle(moved, random);
    return engine.copy(*queue, source, target, moved, any_sharing());
  });
  EXPECT_THAT(routes, UnorderedElementsAre(Route::packed, Route::kernel));
}

TEST_P(Transfers, RectanglesMatch) {
  auto const routes = compare(4, [&](Transfer::Engine& engine, View source, View target, std::vector<Piece>& moved) {
    auto const bytes = 1 + below(1U << below(9));
    Rect rect{0, bytes, bytes + 1 + below(40), bytes + below(40)};
    rect.rows = 2 + below((room - 1000) / (bytes + 41));
    auto const from = below(100);
    auto const to = below(100);
    for (std::uint64_t i = 0; i < rect.rows; ++i)
      moved.push_back({from + i * rect.source_pitch, to + i * rect.target_pitch, bytes});
    return engine.copy(*queue, source.slice(from, room - from), target.slice(to, room - to), rect, Sharing::alone);
  });
  EXPECT_THAT(routes, UnorderedElementsAre(Route::packed, Route::plain));
}

TEST_P(Transfers, ArraysWithAnyStridesMatch) {
  // The axes lie in any order, and unless the array is dense, some have gaps or run backwards.
  auto const lay_out = [&](Strides& strides, std::int64_t Strides::Dimension::*end) {
    bool const dense = below(2) == 0;
    if (below(2) == 0) std::ranges::shuffle(strides.dimensions, random);
    auto filled = strides.element_bytes;
    std::uint64_t first = 0;
    for (auto& each : strides.dimensions) {
      filled += dense || below(2) == 0 ? 0 : below(9);
      bool const backwards = !dense && below(4) == 0;
      each.*end = static_cast<std::int64_t>(filled) * (backwards ? -1 : 1);
      first += backwards ? (each.length - 1) * filled : 0;
      filled *= each.length;
    }
    return first;
  };
  auto const routes = compare(20, [&](Transfer::Engine& engine, View source, View target, std::vector<Piece>& moved) {
    Strides strides{std::array{1U, 2U, 3U, 4U, 8U, 100U, 5000U}.at(below(7))};
    for (auto axes = below(4); axes != 0; --axes)
      strides.dimensions.push_back({1 + below(strides.element_bytes > 100 ? 4 : 14)});
    auto const from = lay_out(strides, &Strides::Dimension::source);
    moved = {{from, lay_out(strides, &Strides::Dimension::target), strides.element_bytes}};
    for (auto const& [length, source_stride, target_stride] : strides.dimensions) {
      auto const inner = moved.size();
      for (auto i = inner; i < inner * length; ++i) {
        auto const before = moved[i - inner];
        moved.push_back({before.source + static_cast<std::uint64_t>(source_stride),
                         before.target + static_cast<std::uint64_t>(target_stride), before.size});
      }
    }
    return engine.copy(*queue, source, target, strides, any_sharing());
  });
  EXPECT_THAT(routes, IsSupersetOf({Route::packed, Route::kernel}));
}

TEST_P(Transfers, StridesThatLeaveTheirViewsOrOverlapAreRefused) {
  Transfer transfer(device);
  auto const source = filled(pageable, 64, 1);
  auto const target = filled(MemoryKind::device, 64, 2);
  auto const before = read(target.view());
  for (Strides const& strides : {Strides{4, {{9, 8, 4}}}, Strides{4, {{9, 4, -8}}}, Strides{4, {{2, 4, 0}}},
                                 Strides{1, {{1ULL << 32U, 0, 1}, {1ULL << 32U, 0, 1}}}}) {
    EXPECT_THROW(transfer.copy(*queue, source.view(), target.view(), strides), UsageError);
  }
  transfer.copy(*queue, source.view(), target.view(), Strides{4, {{0, 4, 4}, {99, 8, 8}}});
  EXPECT_TRUE(read(target.view()) == before);
}

TEST_P(Transfers, ThreadsMayShareOne) {
  Transfer::Engine engine(device, eager());
  auto const source = filled(pageable, room, 1);
  std::array const targets{filled(MemoryKind::device, room, 2), filled(MemoryKind::device, room, 3)};
  {
    std::vector<std::jthread> threads;
    threads.reserve(targets.size());
    for (auto const& target : targets) {
      threads.emplace_back([&] {
        auto const own = device->make_queue();
        for (int i = 0; i < 5; ++i) engine.copy(*own, source.view(), target.view());
        own->finish();
      });
    }
  }
  for (auto const& target : targets) EXPECT_TRUE(read(target.view()) == read(source.view()));
}

// PoCL before 7.0 aborts if a kernel starts on a larger grid than ever before while it runs on another queue.
TEST_P(Transfers, LongListsOfGrowingLengthMayOverlap) {
  constexpr std::uint64_t most_pieces = 12'000;
  constexpr std::uint64_t piece_bytes = 4 * KiB;
  auto const source = device->allocate(MemoryKind::device, most_pieces * piece_bytes);
  auto const copy_ever_more = [&](std::uint64_t first_count, std::barrier<>& round) {
    auto const own = device->make_queue();
    auto const target = device->allocate(MemoryKind::device, most_pieces * piece_bytes);
    Transfer transfer(device);
    std::vector<Piece> pieces;
    for (auto count = first_count; count <= most_pieces; count += 600) {
      for (auto at = pieces.size() * piece_bytes; pieces.size() < count; at += piece_bytes)
        pieces.push_back({at, at, piece_bytes});
      round.arrive_and_wait();
      EXPECT_EQ(transfer.copy(*own, source.view(), target.view(), pieces), Route::kernel);
      own->finish();
    }
  };
  std::barrier round(2);
  std::jthread const other([&] { copy_ever_more(300, round); });
  copy_ever_more(600, round);
}

}  // namespace
}  // namespace ferry::test
