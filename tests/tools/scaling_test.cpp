// The work for a fleet's results, counted in instructions, which unlike time don't vary.

#include <fmt/format.h>

#include <ferry/files.hpp>
#include <ferry/report.hpp>

#include "support/reports.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

class SlowScaling : public Shell {
 protected:
  void save_fleet(int hosts) const {
    std::vector<std::pair<std::string, Report>> runs;
    for (int i = 0; i < hosts; ++i) {
      auto run = report_of({measured("upload:aligned", 50)});
      run.context.host = fmt::format("node{:05}", i);
      run.results[0].warnings = {"a warning of " + run.context.host};
      runs.emplace_back("", std::move(run));
    }
    folder.write(fmt::format("{}.json", hosts), render(merge(std::move(runs)), {Format::json}));
  }

  [[nodiscard]] double instructions(std::string const& arguments, int hosts) const {
    return std::stod(sh(fmt::format("f={}.json; valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts "
                                    "ferry {} >/dev/null; sed -n 's/^summary: //p' counts",
                                    hosts, arguments))
                         .out);
  }
};

TEST_F(SlowScaling, EightTimesTheHostsTakeAboutEightTimesTheWork) {
  if (sh("valgrind ferry --version").code != 0) GTEST_SKIP() << "Valgrind is not installed, or can't run this build";
  save_fleet(250);
  save_fleet(2000);
  for (auto const* const arguments : {"report $f --format html", "doctor $f --device all", "compare $f $f"}) {
    EXPECT_LT(instructions(arguments, 2000) / instructions(arguments, 250), 9) << arguments;
  }
}

}  // namespace
}  // namespace ferry::test
