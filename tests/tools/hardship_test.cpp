// The programs on a machine that is short of something.

#include <malloc.h>
#include <random>

#include <fmt/format.h>

#include <ferry/backends.hpp>
#include <ferry/run.hpp>
#include <ferry/suites.hpp>

#include "support/reports.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

class Hardship : public Shell {
 protected:
  [[nodiscard]] Report saved() const { return read_report(folder.path / "r.json"); }
};

TEST_F(Hardship, AFullDiskIsAnErrorAndTheTableStillAppears) {
  auto const outcome = sh("bm_copy_buffer --iterations 1 --output json:/dev/full");
  EXPECT_THAT(outcome, Exits(1, "No space left on device"));
  EXPECT_THAT(outcome.out, HasSubstr("upload:aligned"));
}

TEST_F(Hardship, AClosedPipeIsAnErrorAndTheFileIsSaved) {
  EXPECT_THAT(sh("exec > >(true); wait $!; bm_copy_buffer --iterations 1 --output r.json"), Exits(1, "Broken pipe"));
  EXPECT_TRUE(saved().complete);
}

TEST_F(Hardship, OneCpuAndNoLockedMemoryAreEnough) {
  EXPECT_THAT(sh("ulimit -l 0; taskset -c $(taskset -pc $$ | grep -o '[0-9]*$') ferry run --size 2MiB --iterations 2 "
                 "--test-case 'duplex:both,upload:aligned' --memory pinned,registered --output r.json"),
              Exits(0));
  EXPECT_THAT(saved().results, AllOf(SizeIs(4), Each(IsVerified())));
  EXPECT_EQ(saved().context.cpus, 1);
}

TEST_F(Hardship, UnderAMemoryCapWhatDoesNotFitIsSkipped) {
  if (sh("ulimit -v 2000000; ferry --version").code != 0) GTEST_SKIP() << "a sanitizer can't start under a cap";
  EXPECT_THAT(sh("ulimit -v 2000000; POCL_MAX_PTHREAD_COUNT=1 bm_copy_buffer --test-case '*:aligned' "
                 "--size 4KiB,1GiB,2GiB --iterations 1 --output r.json"),
              Exits(0));
  auto const skipped = Ended(Status::skipped, "");
  EXPECT_THAT(saved().results, ElementsAre(IsVerified(), IsVerified(), skipped, skipped, skipped, skipped));
}

using SlowHardship = Hardship;

TEST_F(SlowHardship, AKillAtAnyMomentLeavesAWholeFile) {
  std::mt19937 random(1);
  ASSERT_THAT(sh("bm_copy_buffer --iterations 1 --output r.json"), Exits(0));
  for (int i = 0; i < 60; ++i) {
    // Half of them come as soon as a new version of the file is being written.
    auto const* const moment = i % 2 == 0 ? "" : "until [ -e .ferry-*.part ] || ! kill -0 $!; do :; done;";
    EXPECT_EQ(sh(fmt::format("rm -f .ferry-*; bm_copy_buffer --size 1..9999:+1 --iterations 99 --verbose --output "
                             "r.json & sleep 0.{:03}; {} kill -9 $!; wait $!",
                             100 + random() % 600, moment))
                  .code,
              137);
    EXPECT_THAT(saved().results, AllOf(Not(IsEmpty()), Each(IsVerified())));
  }
}

TEST_F(SlowHardship, ADecimalCommaLocaleChangesNothing) {
  if (sh("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8").code != 0) GTEST_SKIP() << "the locales are not installed";
  std::string const german = "LOCPATH=$PWD LC_ALL=de_DE.UTF-8 ";
  ASSERT_EQ(sh(german + "locale decimal_point").out, ",\n");
  ASSERT_THAT(sh(german + "bm_copy_buffer --size 1.5kB --max-time 0.01 --output r.json"), Exits(0));
  EXPECT_EQ(saved().results.at(0).bytes, 1500);
  folder.write("pasted.txt", source_file("tests/data/nvbandwidth.txt"));
  for (auto const* const format : {"table", "json", "csv", "markdown", "html", "gbench", "prometheus"}) {
    for (auto const* const file : {"r.json", "pasted.txt"}) {
      auto const command = fmt::format("ferry report {} --format {}", file, format);
      EXPECT_THAT(sh(german + command).out, AllOf(Not(IsEmpty()), Eq(sh(command).out)));
    }
  }
}

TEST(SlowSoak, TheWholeSuiteKeepsMemoryThreadsAndFilesFlat) {
  auto const device = open_device();
  auto const entries = [](char const* path) { return std::distance(std::filesystem::directory_iterator(path), {}); };
  auto const usage_after = [&](int rounds) {
    Selection const small{{"*"}, {{"size", "64KiB"}, {"elements", "9999"}, {"count", "99"}, {"rows", "99"}}};
    while (rounds-- != 0) {
      EXPECT_THAT(run(suites::everything(), device, small, {.iterations = 10, .warmup_iterations = 0}),
                  Each(Field(&Result::status, Ne(Status::failed))));
    }
    // Ferry's buffers are mapped pages, which malloc doesn't count. What it keeps of freed memory varies by 25 MB.
    malloc_trim(0);
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return std::tuple(static_cast<std::int64_t>(mallinfo2().uordblks), pages, entries("/proc/self/task"),
                      entries("/proc/self/fd"));
  };
  auto const [heap, pages, threads, files] = usage_after(10);
  EXPECT_THAT(usage_after(100), FieldsAre(Lt(heap + 500'000), Lt(pages + 4000), Le(threads), Le(files)));
}

}  // namespace
}  // namespace ferry::test
