// `ferry boost` on OpenCL. The programs check their own data.

#include "watching/watching.hpp"

namespace ferry::test {
namespace {

using OpenclBoost = WatchingOpencl;

TEST_P(OpenclBoost, CopiesToTheByte) {
  EXPECT_EQ(
      boosted("opencl_contract data"),
      "ferry boost: took over 6 copies (94.0 MiB), and left 3 large pageable ones to the driver, being in doubt\n");
}

TEST_P(OpenclBoost, FollowsTheQueueAndTheWaitList) {
  EXPECT_THAT(boosted("opencl_contract order"), HasSubstr("took over 2 copies"));
}

TEST_P(OpenclBoost, LeavesCopiesBehindAUserEvent) {
  EXPECT_THAT(boosted("opencl_contract gated"), HasSubstr("took over 0 copies, and left 3 large"));
}

TEST_P(OpenclBoost, GivesAnEventOfTheCopysKind) {
  EXPECT_THAT(boosted("opencl_contract events"), HasSubstr("took over 1 copy"));
}

TEST_P(OpenclBoost, GivesTheDriversErrorsAndWritesNothing) {
  EXPECT_THAT(boosted("opencl_contract errors"), HasSubstr("took over 0 copies, and left"));
}

TEST_P(OpenclBoost, LeavesWhatIsInDoubt) {
  EXPECT_THAT(boosted("opencl_contract doubts"), HasSubstr("took over 0 copies, and left 4 large"));
}

TEST_P(OpenclBoost, LetsNoOtherThreadSeeHalfACopy) {
  EXPECT_THAT(boosted("opencl_contract threads"), ContainsRegex("took over [1-9]"));
}

TEST_P(OpenclBoost, KeepsNoContextAlive) {
  EXPECT_THAT(boosted("opencl_contract contexts"), HasSubstr("took over 3 copies"));
}

ON_POCL_AND_A_GPU(OpenclBoost);

using BoostCommand = Watching;

TEST_F(BoostCommand, ReallyStagesWhatItTakesOver) {
  auto const trace = traced("ferry boost --force -- opencl_copies upload 1 8388608");
  auto const is_staged = [](CopySite const& site) { return site.memory == CopyMemory::pinned; };
  EXPECT_EQ(trace.total().bytes, 8 * MiB);
  EXPECT_TRUE(std::ranges::any_of(trace.sites, is_staged));
}

TEST_F(BoostCommand, SaysWhyItTookNothingOver) {
  EXPECT_THAT(run("ferry boost -- opencl_copies upload 1 8388608"),
              AllOf(Exits(0, "no faster on this device"), Exits(0, "took over 0")));
  EXPECT_THAT(run("ferry boost -- opencl_copies upload 1 64"), Exits(0, "met none that is pageable and 2 MiB or more"));
  EXPECT_THAT(run("ferry boost -- opencl_copies past-the-loader"), Exits(0, "could not be reached"));
  EXPECT_THAT(run("ferry boost -- true"), Exits(0, "no process was seen"));
}

}  // namespace
}  // namespace ferry::test
