// `ferry trace` and `ferry boost` on CUDA programs whose copies are known.

#include "watching/watching.hpp"

namespace ferry::test {
namespace {

class CudaWatching : public Watching {
 protected:
  void SetUp() override { use_gpu("cuda"); }
};

TEST_F(CudaWatching, CountsEveryKindOfCopyExactlyWithEitherRuntime) {
  for (std::string const program : {"cuda_copies", "cuda_copies_static"}) {
    auto const trace = traced(program + " known");
    EXPECT_THAT(counts_in(trace),
                UnorderedElementsAre("upload_pageable upload pageable 3 12582912",
                                     "download_pageable download pageable 3 2199552",
                                     "upload_pinned upload pinned 5 1310720", "copy_inside device device 1 1048576",
                                     "upload_shapes upload pageable 1 128", "launch_graph upload pinned 4 20000"))
        << program;
    EXPECT_THAT(trace.gaps(), IsEmpty()) << program;
    EXPECT_THAT(trace.notes, IsEmpty()) << program;
  }
}

TEST_F(CudaWatching, CountsThreadsChildrenAndAResetDevice) {
  auto const trace = traced("sh -c 'cuda_copies upload 30000 100 4 & cuda_copies reset 7 1000; wait'");
  EXPECT_THAT(counts_in(trace), ElementsAre("upload_pageable upload pageable 120014 12014000"));
  EXPECT_THAT(trace.gaps(), IsEmpty());
}

TEST_F(CudaWatching, FindsEachHabitAndPricesIt) {
  EXPECT_THAT(traced("cuda_copies habits").findings,
              IsSupersetOf({Found(FindingCode::pageable, "uploads 512 MiB from pageable memory"),
                            Found(FindingCode::small_transfer, "5000 uploads of about 1 KiB"),
                            Found(FindingCode::wait_after_copy, "each of 5001 uploads"),
                            Found(FindingCode::misaligned, "2 MiB at 4 bytes past"),
                            Found(FindingCode::repeated_pinning, "1 MiB and frees it, 20 times")}));
  auto const trace = traced("cuda_copies habits", "");
  EXPECT_THAT(trace.findings, Contains(Found(FindingCode::small_transfer, "would take")));
  EXPECT_THAT(trace.notes, IsEmpty());
}

TEST_F(CudaWatching, KeepsWhatCameBeforeACrashAndCountsTheRest) {
  EXPECT_THAT(run("ferry trace --no-prices --output t.json -- cuda_copies crash 5 64"), Exits(134));
  EXPECT_GE(saved().total().calls, 5);
  EXPECT_EQ(saved().total().calls + saved().dropped, 6);
}

TEST_F(CudaWatching, PassesNoBudgetWhereItCouldNotWatch) {
  std::string const command = " ferry trace --budget 1GB -- cuda_copies upload 1 64";
  EXPECT_THAT(run("FERRY_CUPTI=/no/such.so" + command), Exits(3, "CUPTI was not found"));
  EXPECT_THAT(run("CUDA_INJECTION64_PATH=libm.so.6" + command), Exits(3, "never called Ferry"));
}

TEST_F(CudaWatching, BoostKeepsCudasPromises) {
  std::map<std::string, std::string> const tallies{{"data", "took over 5 copies"},
                                                   {"order", "took over 5 copies"},
                                                   {"errors", "took over 1 copy"},
                                                   {"doubts", "took over 0 copies, and left 1 large"},
                                                   {"beside-capture", "took over 1"},
                                                   {"threads", "took over [1-9]"},
                                                   {"held", "took over [1-9]"},
                                                   {"whole", "took over 16 copies"},
                                                   {"reset", "took over 2 copies"},
                                                   {"driver", "took over 2 copies"},
                                                   {"mapped", "took over 2 copies.*left 1 large"}};
  for (auto const& [scene, tally] : tallies)
    EXPECT_THAT(boosted("cuda_contract " + scene), ContainsRegex(tally)) << scene;
  EXPECT_THAT(boosted("cuda_contract_per_thread order"), HasSubstr("took over 5 copies"));
}

TEST_F(CudaWatching, BoostTakesNothingThatAFullDeviceWouldMiss) {
  EXPECT_THAT(boosted("cuda_contract memory"), HasSubstr("took over 2 copies"));
}

TEST_F(CudaWatching, BoostReachesAStaticRuntimeAndSaysWhatItCannotReach) {
  std::string const program = "cuda_copies_static upload 1 8388608";
  EXPECT_THAT(run("ferry boost -- " + program), Exits(0, "took over 1 copy"));
  EXPECT_THAT(run("ferry boost -- env -u LD_AUDIT " + program), Exits(0, "could not be reached"));
}

TEST_F(CudaWatching, ATraceOfABoostedProgramCountsItsBytesAndAdvisesNothing) {
  auto const trace = traced("ferry boost -- cuda_copies_static upload 40 8388608", "");
  EXPECT_EQ(trace.total().bytes, 40 * 8388608);
  EXPECT_THAT(trace.gaps(), IsEmpty());
  EXPECT_THAT(trace.findings, Each(Field(&TraceFinding::code, FindingCode::minor_copies)));
}

using CudaBoostWithoutAGpu = Watching;

TEST_F(CudaBoostWithoutAGpu, ChangesNothingInHowAProgramStarts) {
  EXPECT_THAT(boosted("cuda_contract_per_thread start"), Not(HasSubstr("LD_AUDIT")));
}

}  // namespace
}  // namespace ferry::test
