// What every backend must do alike.

#include <thread>

#include "base/quantity.hpp"
#include "support/every_device.hpp"
#include "transfer/launches.hpp"

namespace ferry::test {
namespace {

using enum MemoryKind;

class Conformance : public OnDevice {
 protected:
  Buffer remote(std::uint64_t size, std::uint64_t seed) { return filled(MemoryKind::device, size, seed); }

  /// `copy` moves these pieces of the source, and nothing else changes.
  void expect_moves(View source, View target, std::vector<Piece> const& pieces, std::function<void()> const& copy) {
    auto const from = read(source);
    auto expected = read(target);
    for (auto const& piece : pieces) std::copy_n(&from[piece.source], piece.size, &expected[piece.target]);
    copy();
    EXPECT_TRUE(read(target) == expected);
  }
};
ON_EVERY_DEVICE(Conformance);

TEST_P(Conformance, StatesItsFacts) {
  EXPECT_THAT(device->info().id, StartsWith(device->info().backend + ":"));
  EXPECT_NE(device->info().name, "");
  EXPECT_NE(device->info().driver, "");
  EXPECT_GT(device->info().memory_bytes, MiB);
}

TEST_P(Conformance, CopiesEachKindOfMemoryAtOddOffsets) {
  auto const far = remote(70'000, 1);
  for (auto const kind : {pageable, pinned, registered, write_combined, MemoryKind::device}) {
    SCOPED_TRACE(to_string(kind));
    if (kind == write_combined && device->info().backend == "opencl") {
      EXPECT_THAT([&] { std::ignore = device->allocate(kind, 1); }, Refuses<Unsupported>("write-combined"));
      continue;
    }
    auto const near = filled(kind, 70'000, 2);
    EXPECT_EQ(near.view().kind, kind);
    for (std::uint64_t const size : {0U, 1U, 4097U, 65'537U}) {
      expect_moves(near.view(), far.view(), {{3, 5, size}},
                   [&] { queue->copy(near.view().slice(3, size), far.view().slice(5, size)); });
      expect_moves(far.view(), near.view(), {{1, 64, size}},
                   [&] { queue->copy(far.view().slice(1, size), near.view().slice(64, size)); });
    }
  }
}

TEST_P(Conformance, CopiesRectanglesAndLeavesTheirPadding) {
  auto const host = filled(pageable, 2000, 1);
  auto const far = remote(2000, 2);
  auto const other = remote(2000, 3);
  Rect const rect{.rows = 9, .row_bytes = 13, .source_pitch = 50, .target_pitch = 31};
  std::vector<Piece> rows;
  for (std::uint64_t i = 0; i < rect.rows; ++i) rows.push_back({107 + 50 * i, 65 + 31 * i, 13});
  for (auto const& ends : {std::pair(&host, &far), {&far, &host}, {&far, &other}}) {
    auto const source = ends.first->view();
    auto const target = ends.second->view();
    expect_moves(source, target, rows, [&] { queue->copy(source.slice(107, 1000), target.slice(65, 1000), rect); });
  }
}

TEST_P(Conformance, CopiesARectangleThatEndsWithItsBuffer) {
  auto const host = filled(pageable, 27, 1);
  auto const far = remote(27, 2);
  auto const other = remote(27, 3);
  Rect const rect{.rows = 3, .row_bytes = 4, .source_pitch = 10, .target_pitch = 10};
  for (auto const& ends : {std::pair(&host, &far), {&far, &host}, {&far, &other}}) {
    auto const source = ends.first->view();
    auto const target = ends.second->view();
    expect_moves(source, target, {{3, 3, 4}, {13, 13, 4}, {23, 23, 4}},
                 [&] { queue->copy(source.slice(3, 24), target.slice(3, 24), rect); });
  }
}

TEST_P(Conformance, CopiesARectangleWithinOneBufferUnlessItOverlaps) {
  auto const buffer = remote(200, 1);
  auto const whole = buffer.view();
  Rect const rect{.rows = 2, .row_bytes = 3, .source_pitch = 10, .target_pitch = 7};
  expect_moves(whole, whole, {{0, 100, 3}, {10, 107, 3}}, [&] { queue->copy(whole, whole.slice(100, 100), rect); });
  EXPECT_THAT([&] { queue->copy(whole, whole.slice(1, 100), rect); }, Refuses("overlap"));
}

TEST_P(Conformance, FillsExactlyTheView) {
  auto const buffer = remote(100, 1);
  auto expected = read(buffer.view());
  std::fill_n(&expected[3], 50, std::byte{7});
  queue->fill(buffer.view().slice(3, 50), std::byte{7});
  EXPECT_EQ(read(buffer.view()), expected);
}

TEST_P(Conformance, FillsBeyondWhat32BitsCount) {
  // A CPU takes long to touch that much.
  std::uint64_t const size = device->info().kind == DeviceKind::gpu ? 0x1'0000'1000 : 0x8000'0000;
  Buffer buffer;
  try {
    buffer = device->allocate(MemoryKind::device, size);
  } catch (OutOfMemory const& error) {
    GTEST_SKIP() << error.what();
  }
  auto const end = buffer.view().slice(size - 3, 3);
  queue->fill(end, std::byte{7});
  queue->fill(end.slice(1, 1), std::byte{9});
  EXPECT_THAT(read(end), ElementsAre(std::byte{7}, std::byte{9}, std::byte{7}));
}

TEST_P(Conformance, RefusesBadArguments) {
  auto const buffer = remote(100, 1);
  auto const view = buffer.view();
  EXPECT_THAT([&] { queue->copy(view.slice(0, 10), view.slice(20, 11)); }, Refuses("10 bytes into a view of 11"));
  EXPECT_THAT([&] { queue->copy(view.slice(0, 10), view.slice(9, 10)); }, Refuses("overlap"));
  EXPECT_THAT([&] { queue->copy(view, view, {2, 10, 9, 10}); }, Refuses("pitch"));
  EXPECT_THAT([&] { std::ignore = device->kernel("absent"); }, Refuses("no kernel named"));
  EXPECT_THAT([&] { queue->launch(device->kernel("empty"), {1, GiB}, {}); }, Refuses<Unsupported>("limit"));
}

TEST_P(Conformance, RefusesWhatItCannotHoldAndGoesOn) {
  for (auto const kind : {pageable, pinned, MemoryKind::device}) {
    EXPECT_THROW(std::ignore = device->allocate(kind, GiB << 20U), OutOfMemory);
  }
  EXPECT_EQ(read(remote(10, 1).view()), read(filled(pageable, 10, 1).view()));
}

TEST_P(Conformance, AQueueWaitsForAnothersMarker) {
  auto const source = filled(pinned, 4 * MiB, 1);
  auto const middle = remote(4 * MiB, 2);
  auto const other = device->make_queue();
  other->copy(source.view(), middle.view());
  auto const marker = other->mark();
  queue->wait(*marker);
  EXPECT_TRUE(read(middle.view()) == read(source.view()));
  marker->wait();
  EXPECT_TRUE(marker->reached());
}

TEST_P(Conformance, ACopysOwnMarkerStandsBehindItAndAllEarlierWork) {
  for (auto const size : {4 * MiB, 0 * MiB}) {
    auto const source = remote(4 * MiB, 1);
    auto const first = filled(pinned, 4 * MiB, 2);
    auto const second = filled(pinned, 4 * MiB, 3);
    auto const other = device->make_queue();
    other->copy(source.view(), first.view());
    other->copy_and_mark(source.view().slice(0, size), second.view().slice(0, size))->wait();
    EXPECT_TRUE(read(first.view()) == read(source.view()));
    EXPECT_TRUE(read(second.view().slice(0, size)) == read(source.view().slice(0, size)));
  }
}

TEST_P(Conformance, AHeldQueueRunsNothingUntilItIsReleased) {
  if (auto const reason = device->lacks(Feature::gate)) GTEST_SKIP() << *reason;
  auto const source = remote(64, 1);
  auto const target = filled(pinned, 64, 2);
  auto const before = read(target.view());
  auto gate = queue->hold();
  queue->copy(source.view(), target.view());
  auto const marker = queue->mark();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_FALSE(marker->reached());
  EXPECT_TRUE(std::equal(before.begin(), before.end(), target.view().data()));
  gate.reset();
  EXPECT_EQ(read(target.view()), read(source.view()));
}

TEST_P(Conformance, AMappingShowsAndChangesDeviceMemory) {
  if (auto const reason = device->lacks(Feature::mapping)) GTEST_SKIP() << *reason;
  auto const buffer = remote(100, 1);
  auto expected = read(buffer.view());
  EXPECT_EQ(queue->map(buffer.view().slice(7, 1), Access::read).bytes[0], expected[7]);
  queue->map(buffer.view().slice(9, 1), Access::overwrite).bytes[0] = expected[9] = std::byte{0xFF};
  EXPECT_EQ(read(buffer.view()), expected);
}

TEST_P(Conformance, TheCopyKernelRealignsEveryPairOfOffsets) {
  for (std::uint64_t from = 0; from < 16; ++from) {
    // The source ends with its buffer, where a checking tool would see a read too many.
    auto const size = from % 2 == 0 ? 5000 + from : 3 * from;
    auto const source = remote(from + size, from);
    auto const target = remote(5100, 99);
    for (std::uint64_t to = 0; to < 16; ++to) {
      SCOPED_TRACE(fmt::format("{} to {}", from, to));
      expect_moves(source.view(), target.view(), {{from, to, size}}, [&] {
        launch::copy_bytes(*device, *queue, source.view().slice(from, size), target.view().slice(to, size));
      });
    }
  }
}

TEST_P(Conformance, SeveralThreadsShareADevice) {
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads;
    for (std::uint8_t value = 0; value < 4; ++value) {
      threads.emplace_back([&, value] {
        auto const own = device->make_queue();
        auto const buffer = device->allocate(MemoryKind::device, 2);
        std::uint8_t found = 99;
        own->fill(buffer.view().slice(0, 1), std::byte{value});
        launch::copy_bytes(*device, *own, buffer.view().slice(0, 1), buffer.view().slice(1, 1));
        own->copy(buffer.view().slice(1, 1), host_view(&found, 1));
        own->finish();
        right += found == value ? 1 : 0;
      });
    }
  }
  EXPECT_EQ(right, 4);
}

TEST_P(Conformance, FinishWaitsForWorkThatAnotherThreadSentOnItsWay) {
  auto const source = device->allocate(MemoryKind::device, 64 * KiB);
  auto const target = device->allocate(pinned, 64 * KiB);
  std::jthread const sender([&](std::stop_token const& end) {
    while (!end.stop_requested()) queue->mark()->wait();
  });
  int early = 0;
  for (int round = 1; round < 4000; ++round) {
    auto const value = static_cast<std::byte>(round);
    queue->fill(source.view(), value);
    queue->copy(source.view(), target.view());
    queue->finish();
    early += target.view().data()[64 * KiB - 1] == value ? 0 : 1;
  }
  EXPECT_EQ(early, 0);
}

}  // namespace
}  // namespace ferry::test
