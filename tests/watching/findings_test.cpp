// A trace's findings, on a made-up machine.

#include "analysis/trace/findings.hpp"

#include "watching/watching.hpp"

namespace ferry::test {
namespace {

using namespace std::chrono_literals;

/// A wait takes 8 µs and a call 2. Pageable memory moves at 5 GB/s, by Transfer at 40, and pinned memory at 50.
std::optional<Nanoseconds> made_up_gpu(PriceQuery const& query) {
  double rate = query.memory == CopyMemory::pageable ? 5 : 50;
  if (query.manner == CopyManner::tuned) rate = 40;
  if (query.offset % 16 != 0) rate /= 2;
  return Nanoseconds(static_cast<double>(query.size) / rate) + (query.manner == CopyManner::queued ? 2us : 10us);
}

std::optional<Nanoseconds> made_up_cpu(PriceQuery const& query) {
  return Nanoseconds(static_cast<double>(query.size) / 10);
}

CopySite site_at(std::uint64_t line, CopyMemory memory, std::uint64_t calls, std::uint64_t size, Nanoseconds time) {
  Tally const copies{calls, calls * size, time};
  return {.place = {{"f"}, "f", "/me/train.py", line, true},
          .memory = memory,
          .copies = copies,
          .sizes = {{std::bit_floor(size), copies}}};
}

std::vector<TraceFinding> findings_of(std::vector<CopySite> sites, MeasureCopy const& measure = made_up_gpu) {
  return findings_in({.run_time = 4s, .sites = std::move(sites)}, measure);
}

TEST(TraceFindings, PricePageableCopiesAsTransfersAndPutTheDearestFirst) {
  auto const findings = findings_of({site_at(7, CopyMemory::pageable, 100, 256 * KiB, 6ms),
                                     site_at(41, CopyMemory::pageable, 48, 256 * MiB, 2400ms)});
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_EQ(findings[0].message,
            "train.py:41 uploads 12 GiB from pageable memory in 2.40 s; `ferry.to_device` would take 344 ms.");
  EXPECT_EQ(findings[0].severity, Severity::warn);
  EXPECT_NEAR(Seconds(findings[0].saving.value_or(0s)).count(), 2.056, 0.001);
  EXPECT_EQ(findings[1].message,
            "train.py:7 uploads 25 MiB from pageable memory in 6.00 ms; pinned memory would take 1.52 ms.");
  EXPECT_EQ(findings[1].severity, Severity::info);
}

TEST(TraceFindings, PromiseNothingWhereTransferIsNoFaster) {
  auto const findings = findings_of({site_at(41, CopyMemory::pageable, 48, 256 * MiB, 3s)}, made_up_cpu);
  EXPECT_THAT(findings, IsEmpty());
}

auto Advises(std::string const& text) { return Field(&TraceFinding::advice, HasSubstr(text)); }

TEST(TraceFindings, PassOverFerrysOwnCopies) {
  auto site = site_at(41, CopyMemory::pageable, 100'000, 4 * KiB, 3s);
  ASSERT_THAT(findings_of({site}), Not(IsEmpty()));
  site.place.copier = "ferry";
  EXPECT_THAT(findings_of({site}), IsEmpty());
}

TEST(TraceFindings, NameBoostInsideALibraryAndPromiseNothingElseThere) {
  std::vector sites{site_at(41, CopyMemory::pageable, 48, 256 * MiB, 2400ms),
                    site_at(42, CopyMemory::pinned, 1'000'000, KiB, 1s)};
  for (auto& site : sites) site.place.library = "transformers";
  sites[1].waits = 499'000;
  sites[1].place.file = "/venv/lib/python3.12/site-packages/transformers/loading.py";
  EXPECT_THAT(findings_of(sites),
              ElementsAre(AllOf(Found(FindingCode::pageable, "train.py:41, inside transformers, uploads 12 GiB"),
                                Field(&TraceFinding::advice, "Run the program under `ferry boost`.")),
                          AllOf(Found(FindingCode::small_transfer, "loading.py:42 of transformers makes"),
                                Advises("a change to transformers"), Field(&TraceFinding::saving, std::nullopt))));
}

TEST(TraceFindings, PromiseNoBoostForUploadsThatItLeaves) {
  auto site = site_at(41, CopyMemory::pageable, 4000, 2 * MiB, 2s);
  EXPECT_THAT(findings_of({site}), ElementsAre(Field(&TraceFinding::advice, "Call `ferry.to_device` there.")));
  site.place.library = "transformers";
  EXPECT_THAT(findings_of({site}), ElementsAre(Field(&TraceFinding::saving, std::nullopt)));
}

TEST(TraceFindings, NameAStackForALoopOfScalars) {
  auto site = site_at(9, CopyMemory::pinned, 100'000, 4, 100ms);
  site.direction = CopyDirection::download;
  site.waits = 100'000;
  EXPECT_THAT(findings_of({site}), ElementsAre(AllOf(Found(FindingCode::small_transfer, "would take 200 ms"),
                                                     Advises("`torch.stack(values).tolist()`"))));
}

TEST(TraceFindings, NameTheLibrariesThatStageThemselves) {
  Trace trace{.run_time = 4s, .sites = {site_at(9, CopyMemory::pinned, 48, 256 * MiB, 250ms)}};
  auto& site = trace.sites[0];
  site.place.copier = "cupy";
  EXPECT_THAT(findings_in(trace, made_up_gpu), IsEmpty()) << "the program has pinned that memory itself";
  trace.pinnings = {{site.place, {1, 256 * MiB, 50ms}}};
  EXPECT_THAT(findings_in(trace, made_up_gpu),
              ElementsAre(AllOf(Found(FindingCode::pageable, "which CuPy stages on one thread in about 2.58 s"),
                                Advises("cupy.from_dlpack(ferry.to_device(array))"))));
  site.place = {.stack = {"Memcpy"},
                .file = "/v/site-packages/jax_plugins/xla.so",
                .library = "jax_plugins",
                .copier = "jax_plugins"};
  site.direction = CopyDirection::download;
  EXPECT_THAT(findings_in(trace, made_up_gpu),
              ElementsAre(AllOf(
                  Found(FindingCode::pageable, "a thread of jax_plugins downloads 12 GiB to what is probably pageable"),
                  Advises("ferry.to_host"))));
}

TEST(TraceFindings, CountTheHostsTimeForSmallCopies) {
  auto site = site_at(9, CopyMemory::pinned, 100'000, KiB, 100ms);
  site.waits = 100'000;
  site.place.python = false;
  EXPECT_THAT(
      findings_of({site}),
      ElementsAre(
          Found(FindingCode::small_transfer, "which take 1.00 s; one copy of them all would take 2.06 ms"),
          Found(FindingCode::wait_after_copy, "which take 1.00 s; the same copies with one wait would take 202 ms")));
  site.waits = 1;
  EXPECT_THAT(findings_of({site}), ElementsAre(Found(FindingCode::small_transfer, "which take 202 ms")));
  site.place.python = true;
  EXPECT_THAT(findings_of({site}), IsEmpty()) << "Python's cost for each array would undo the gain";
}

TEST(TraceFindings, PassOverWaitsThatCostNothingBesideTheirCopies) {
  auto site = site_at(9, CopyMemory::pinned, 1000, 64 * MiB, 1400ms);
  site.waits = 1000;
  EXPECT_THAT(findings_of({site}), IsEmpty());
}

TEST(TraceFindings, NameMallocsAlignmentOnlyWhereItCosts) {
  auto site = site_at(9, CopyMemory::pinned, 500, 64 * MiB, 1400ms);
  site.misaligned = site.copies;
  site.offset = 16;
  EXPECT_THAT(findings_of({site}), IsEmpty());
  site.offset = 4;
  EXPECT_THAT(findings_of({site}),
              ElementsAre(Found(FindingCode::misaligned, "in 1.40 s; aligned copies would take 703 ms")));
}

TEST(TraceFindings, TellAPoolFromPinningOverAndOver) {
  Trace trace{.run_time = 4s, .pinnings = {{{{"f"}, "f", "a.cpp", 3}, {100, 100 * MiB, 1s}, 0}}};
  EXPECT_THAT(findings_in(trace, made_up_gpu), IsEmpty());
  trace.pinnings[0].freed = 100;
  EXPECT_THAT(findings_in(trace, made_up_gpu),
              ElementsAre(Found(FindingCode::repeated_pinning, "in 1.00 s; doing so once would take 10.0 ms")));
}

TEST(TraceFindings, CallCopiesASmallPartOnlyIfAllWereSeenAndTimed) {
  Trace trace{.run_time = 4s, .sites = {site_at(9, CopyMemory::pinned, 10, 64 * MiB, 14ms)}};
  EXPECT_THAT(findings_in(trace, made_up_gpu), ElementsAre(Found(FindingCode::minor_copies, "14.0 ms of 4.00 s")));
  trace.dropped = 1;
  EXPECT_THAT(findings_in(trace, made_up_gpu), IsEmpty());
  trace.dropped = 0;
  trace.untimed = 5;
  EXPECT_THAT(findings_in(trace, made_up_gpu), IsEmpty());
  EXPECT_THAT(findings_of({site_at(9, CopyMemory::pageable, 10, 64 * MiB, 140ms)}),
              ElementsAre(Field(&TraceFinding::severity, Severity::warn)));
}

}  // namespace
}  // namespace ferry::test
