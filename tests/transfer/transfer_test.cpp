#include <random>
#include <thread>

#include "support/every_device.hpp"
#include "support/fake_device.hpp"
#include "transfer/engine.hpp"

namespace ferry::test {
namespace {

using enum MemoryKind;

/// Takes every way from the first byte on, with stores so small that short copies wrap and need several rounds.
Tuning eager(bool streaming = false) {
  return {.threads = 3,
          .ring_bytes = 128 * KiB,
          .share_bytes = 16 * KiB,
          .chunk_bytes = 32 * KiB,
          .bytes_per_thread = 1,
          .cached_bytes = streaming ? 48 * KiB : 0,
          .packed_bytes = 150 * KiB,
          .table_pieces = 40,
          .staged_from = 0,
          .stream_downloads_from = streaming ? 0 : Tuning::never,
          .split_from = 0,
          .realign_from = 0,
          .pieces_from = 0,
          .rows_from = 0,
          .kernels_on_host = streaming};
}

class Transfers : public OnDevice {
 protected:
  static constexpr std::uint64_t room = 400 * KiB;
  using Copy = std::function<Route(Transfer::Engine&, View source, View target, std::vector<Piece>& moved)>;

  std::uint64_t below(std::uint64_t limit) { return random() % limit; }

  /// Compares random copies between each pair of kinds with a plain one on the host. Returns the routes taken.
  std::set<Route> compare(int cases, Copy const& copy) {
    std::set<Route> routes;
    for (bool const streaming : {false, true}) {
      Transfer::Engine engine(device, eager(streaming));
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

TEST_P(Transfers, WholeCopiesMatchAtAnySizeAndOffset) {
  auto const routes = compare(12, [&](Transfer::Engine& engine, View source, View target, std::vector<Piece>& moved) {
    auto const size = below(2) == 0 ? (1 + below(20)) * 16 * KiB + below(3) - 1 : below(1U << below(19));
    auto const piece = moved.emplace_back(Piece{below(300), below(300), size});
    return engine.copy(*queue, source.slice(piece.source, size), target.slice(piece.target, size));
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
    return engine.copy(*queue, source, target, moved);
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
    return engine.copy(*queue, source.slice(from, room - from), target.slice(to, room - to), rect);
  });
  EXPECT_THAT(routes, UnorderedElementsAre(Route::packed, Route::plain));
}

TEST_P(Transfers, AnUploadFollowsQueuedWorkThatWritesItsSource) {
  auto const first = filled(MemoryKind::device, room, 1);
  auto const host = filled(pageable, room, 2);
  auto const last = filled(MemoryKind::device, room, 3);
  queue->copy(first.view(), host.view());
  EXPECT_EQ(Transfer::Engine(device, eager()).copy(*queue, host.view(), last.view()), Route::staged);
  EXPECT_TRUE(read(last.view()) == read(first.view()));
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

class FakeTransfer : public Test {
 protected:
  std::shared_ptr<FakeDevice> device = std::make_shared<FakeDevice>();
  std::unique_ptr<Queue> queue = device->make_queue();
  std::vector<char> data = std::vector<char>(8 * MiB, 5);
  Buffer remote = device->allocate(MemoryKind::device, data.size());
};

TEST_F(FakeTransfer, FallsBackWhenPinnedMemoryRunsOut) {
  device->exhausted = {pinned};
  EXPECT_EQ(Transfer::Engine(device, eager()).copy(*queue, host_view(data), remote.view()), Route::fallback);
  EXPECT_EQ(static_cast<char*>(remote.view().handle)[data.size() - 1], 5);
}

TEST_F(FakeTransfer, AnErrorMidwayReachesTheCallerAndTheNextCopyWorks) {
  Transfer::Engine engine(device, eager());
  for (bool const upload : {true, false}) {
    auto const copy = [&] {
      engine.copy(*queue, upload ? host_view(data) : remote.view(), upload ? remote.view() : host_view(data));
    };
    device->tamper = [calls = 0](View&, View&) mutable {
      if (++calls == 9) throw DriverError("copy", 1, "injected");
    };
    EXPECT_THAT(copy, Refuses<DriverError>("injected"));
    copy();
  }
  EXPECT_EQ(std::ranges::count(data, 5), data.size());
}

TEST_F(FakeTransfer, AnErrorInAWorkerReachesTheCaller) {
  auto const tuning = eager();
  auto const ring = device->allocate(pinned, tuning.ring_bytes);
  std::atomic<bool> thrown = false;
  HostSide const host = [&, caller = std::this_thread::get_id()](std::uint64_t, std::span<std::byte>, bool) {
    if (std::this_thread::get_id() == caller) return thrown.wait(false);
    thrown = true;
    thrown.notify_all();
    throw Error("in a worker");
  };
  Workers workers;
  Pipeline pipeline(tuning, ring.view(), *queue, remote.view(), Direction::upload, host);
  EXPECT_THAT([&] { pipeline.run(workers, GiB); }, Refuses<Error>("in a worker"));
}

TEST_F(FakeTransfer, UsesThePlainCallForSmallSizesAndOnACpu) {
  EXPECT_EQ(Transfer(device).copy(*queue, host_view(data).slice(0, 4096), remote.view().slice(0, 4096)), Route::plain);
  device->facts.kind = DeviceKind::cpu;
  EXPECT_EQ(Transfer(device).copy(*queue, host_view(data), remote.view()), Route::plain);
  EXPECT_EQ(device->host_bytes, 0);
}

TEST_F(FakeTransfer, PinsAtMost64MiBOnce) {
  Transfer::Engine engine(device, {.threads = 2});
  for (int i = 0; i < 2; ++i) EXPECT_EQ(engine.copy(*queue, host_view(data), remote.view()), Route::staged);
  EXPECT_THAT(device->host_bytes.load(), AllOf(Gt(0), Le(64 * MiB)));
}

TEST_F(FakeTransfer, RefusesABadPieceBeforeCopyingAny) {
  std::vector<Piece> const pieces{{0, 0, 1}, {0, data.size(), 1}};
  EXPECT_THAT([&] { Transfer(device).copy(*queue, host_view(data), remote.view(), pieces); }, Refuses("outside"));
  EXPECT_EQ(static_cast<char*>(remote.view().handle)[0], 0);
}

}  // namespace
}  // namespace ferry::test
