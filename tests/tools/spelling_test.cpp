// Flags as people type them.

#include "support/reports.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

class Spelling : public Shell {
 protected:
  Spelling() { folder.write("in.json", source_file("tests/data/results-v1.json")); }
};

TEST_F(Spelling, NamesTakeAnyCaseAndResultsHaveTheirOwn) {
  auto const outcome = sh(
      "ferry Run --test-case Upload:Aligned --memory Pinned,PINNED --axis Method=Driver --backend OpenCL "
      "--format JSON --output CSV:r --clock Host --bind None --size 4k --iterations 1 --timeout 2m --max-time 500ms");
  ASSERT_THAT(outcome, Exits(0));
  auto const results = outcome.json()["results"];
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0]["case"], "upload:aligned");
  EXPECT_EQ(results[0]["axes"]["memory"], "pinned");
  EXPECT_EQ(results[0]["axes"]["method"], "driver");
  EXPECT_THAT(folder.read("r"), StartsWith("case,device,"));
}

TEST_F(Spelling, JaybeamsDeviceNamesTakeAnyCase) {
  EXPECT_THAT(sh("bm_copy_buffer --opencl.device-name BestCpu --iterations 1"), Exits(0));
}

TEST_F(Spelling, ARateUnitTakesAnyCaseUnlessItMayMeanBits) {
  EXPECT_THAT(sh("ferry report in.json --unit gb/s").out, HasSubstr("GB/s"));
  EXPECT_THAT(sh("ferry report in.json --unit gib/s").out, HasSubstr("GiB/s"));
  EXPECT_THAT(sh("ferry report in.json --unit Gb/s"), Exits(2, "bits or bytes"));
  EXPECT_THAT(sh("ferry report in.json --unit Gib/s"), Exits(2, "bits or bytes"));
}

TEST_F(Spelling, ALeastRateMayNameItsUnit) {
  EXPECT_THAT(sh("ferry doctor in.json --fail-on WARN --min-upload '7200 gbit/s'").out, HasSubstr("900"));
  EXPECT_THAT(sh("ferry doctor in.json --min-upload 20Gb/s"), Exits(2, "bits or bytes"));
}

TEST_F(Spelling, APercentageMayHaveASpace) {
  EXPECT_EQ(sh("ferry compare in.json in.json --threshold '7 %' --fail-on Fail --format json").json()["threshold"],
            0.07);
}

TEST_F(Spelling, ADurationMayNameItsUnit) {
  for (std::string const time : {"10", "1e1", "10s", "'10 S'", "10000ms", "2m", "2min", "0.5h", "'10 seconds'"}) {
    EXPECT_THAT(sh("ferry run --list --timeout " + time), Exits(0)) << time;
  }
  for (std::string const time : {"0s", "-1s", "s", "10x", "0,5", "999h"}) {
    EXPECT_THAT(sh("ferry run --list --timeout " + time), Exits(2, "such as")) << time;
  }
}

TEST_F(Spelling, RepeatedFlagsAreAListWhateverTheirDigits) {
  EXPECT_THAT(sh("bm_copy_buffer --size 8,192"), Exits(2, "8192"));
  EXPECT_THAT(sh("bm_copy_buffer --size 8 --size 192 --iterations 1"), Exits(0));
}

}  // namespace
}  // namespace ferry::test
