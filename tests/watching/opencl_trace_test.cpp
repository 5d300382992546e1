// `ferry trace` on programs whose OpenCL copies are known.

#include "record/opencl/extensions.hpp"
#include "support/reports.hpp"
#include "watching/watching.hpp"

namespace ferry::test {
namespace {

using OpenclTrace = WatchingOpencl;

TEST_P(OpenclTrace, CountsEveryKindOfCopyExactly) {
  auto const trace = traced("opencl_copies known");
  EXPECT_THAT(counts_in(trace),
              UnorderedElementsAre(
                  "upload_pageable upload pageable 3 12582912", "download_pageable download pageable 3 2199552",
                  "upload_pinned upload pinned 5 1310720", "copy_inside device device 1 1048576",
                  "create_filled upload pageable 1 3000", "map_both_ways download mapped 1 5000",
                  "map_both_ways upload mapped 1 7000", "upload_shapes upload pageable 1 128",
                  "upload_shapes upload pageable 1 2048", "upload_shared upload pageable 1 900",
                  "migrate upload managed 1 650", "migrate download managed 1 650", "migrate upload managed 1 4096"));
  EXPECT_THAT(trace.gaps(), IsEmpty());

  auto const download = std::ranges::find(trace.sites, 2199552, [](CopySite const& site) { return site.copies.bytes; });
  ASSERT_NE(download, trace.sites.end());
  auto const bin = [](std::uint64_t from, std::uint64_t calls) {
    return AllOf(Field(&SizeBin::from, from),
                 Field(&SizeBin::copies, AllOf(Field(&Tally::calls, calls), Field(&Tally::time, Gt(Nanoseconds{})))));
  };
  EXPECT_THAT(download->sizes, ElementsAre(bin(64 * KiB, 1), bin(MiB, 2)));
}

TEST_P(OpenclTrace, KnowsPooledSharedMemoryAndAllOfAMappedImage) {
  EXPECT_THAT(counts_in(traced("opencl_lifetimes known")),
              UnorderedElementsAre("reuse_shared upload pageable 5 5120", "upload_image_rows upload pinned 8 512"));
}

TEST_P(OpenclTrace, CountsABufferAsFreedWithItsLastPart) {
  EXPECT_THAT(traced("opencl_lifetimes parts 7").pinnings, ElementsAre(Field(&PinningSite::freed, 7)));
}

TEST_P(OpenclTrace, NeedsNoCupti) {
  setting += "export FERRY_CUPTI=/no/such.so\n";
  EXPECT_THAT(traced("opencl_copies upload 1 64", "--no-prices --budget 64").watched, ElementsAre("opencl"));
}

TEST_P(OpenclTrace, CountsThreadsAndChildrenAtOneSite) {
  auto const trace = traced("sh -c 'opencl_copies upload 300 100 4 & opencl_copies upload 7 1000; wait'");
  EXPECT_THAT(counts_in(trace), ElementsAre("upload_pageable upload pageable 1207 127000"));
  EXPECT_EQ(trace.sites.at(0).waits, 1207);
}

TEST_P(OpenclTrace, FindsEachHabitAndPricesIt) {
  EXPECT_THAT(traced("opencl_copies habits").findings,
              IsSupersetOf({Found(FindingCode::wait_after_copy, "each of 501 uploads"),
                            Found(FindingCode::pageable, "uploads 8 MiB from pageable memory"),
                            Found(FindingCode::small_transfer, "500 uploads of about 1 KiB"),
                            Found(FindingCode::misaligned, "2 MiB at 4 bytes past"),
                            Found(FindingCode::repeated_pinning, "1 MiB and frees it, 20 times")}));
  // Which remedies gain depends on the device and the clock.
  auto const priced = traced("opencl_copies habits", "").findings;
  EXPECT_THAT(priced, Contains(Found(FindingCode::small_transfer, "would take")));
  for (auto const& finding : priced) {
    EXPECT_EQ(finding.saving > Nanoseconds{}, finding.code != FindingCode::minor_copies) << finding;
  }
}

TEST_P(OpenclTrace, HidesThatItProfiles) {
  auto const plain = run("opencl_copies profiling");
  EXPECT_THAT(plain.out, AllOf(HasSubstr("flags 0\n"), HasSubstr("time -7\n")));
  EXPECT_EQ(run("ferry trace --no-prices opencl_copies profiling").out, plain.out);
}

TEST_P(OpenclTrace, LeavesOpenclsPromisesAlone) {
  for (std::string const scene : {"order", "gated", "events", "errors", "doubts", "contexts"}) {
    auto const outcome = run("ferry trace --no-prices opencl_contract " + scene);
    EXPECT_THAT(outcome, Exits(0)) << scene;
    EXPECT_EQ(outcome.out, run("opencl_contract " + scene).out) << scene;
  }
}

ON_POCL_AND_A_GPU(OpenclTrace);

TEST(OpenclExtensions, ThatCopyAreKnownByName) {
  for (auto const* name : {"clEnqueueMemcpyINTEL", "clEnqueueSVMMemcpyARM", "clCommandSVMMemcpyKHR",
                           "clCommandCopyImageKHR", "clEnqueueCopyBufferP2PAMD", "clEnqueueMigrateMemObjectEXT",
                           "clEnqueueReadHostPipeINTEL", "clEnqueueWriteHostPipeINTEL"}) {
    EXPECT_TRUE(trace::names_a_copy(name)) << name;
  }
  for (auto const* name : {"clIcdGetPlatformIDsKHR", "clEnqueueMemFillINTEL", "clCommandNDRangeKernelKHR"})
    EXPECT_FALSE(trace::names_a_copy(name)) << name;
}

using TracedSites = Watching;

TEST_F(TracedSites, AreTheLineOfTheCall) {
  auto const source = source_file("tests/watching/programs/opencl_copies.cpp");
  auto const line =
      1 + std::count(source.begin(), source.begin() + static_cast<std::ptrdiff_t>(source.find("// the upload")), '\n');
  auto const place = traced("opencl_copies upload 1 64").sites.at(0).place;
  EXPECT_EQ(place.name(), fmt::format("opencl_copies.cpp:{}", line));
  EXPECT_THAT(place.stack.at(0), AllOf(StartsWith("scenes::upload_pageable at "), EndsWith(place.name())));
  EXPECT_GT(place.stack.size(), 1);
}

TEST_F(TracedSites, AreFunctionsWithoutLinesAndAddressesWithoutSymbols) {
  ASSERT_THAT(run("strip -g -o named $(which opencl_copies) && strip -o bare named"), Exits(0));
  EXPECT_THAT(traced("./named upload 1 64").sites.at(0).place.name(),
              MatchesRegex("scenes::.*\\+0x[0-9a-f]+ in named"));
  auto const bare = traced("./bare known");
  EXPECT_THAT(bare.sites, SizeIs(13));
  EXPECT_THAT(bare.sites.at(0).place.name(), MatchesRegex("bare\\+0x[0-9a-f]+"));
}

TEST_F(TracedSites, AreKeptApartWhenTheyTakeTurnsAtOneDepth) {
  ASSERT_THAT(run("strip -o bare $(which opencl_copies)"), Exits(0));
  for (std::size_t const count : {2U, 12U}) {
    auto const sites = traced(fmt::format("./bare turns {}", count)).sites;
    EXPECT_THAT(sites, AllOf(SizeIs(count), Each(Field(&CopySite::copies, Field(&Tally::calls, 10)))));
  }
}

TEST_F(TracedSites, GetNoSymbolsOfFerrysOwnWhereTheProgramIsGone) {
  auto const trace = traced("sh -c 'cp $(which opencl_copies) brief; ./brief upload 1 64; rm brief'");
  EXPECT_THAT(trace.sites.at(0).place.stack, Each(Not(HasSubstr("ferry::"))));
}

}  // namespace
}  // namespace ferry::test
