#include <thread>

#include <nlohmann/json.hpp>

#include "program/commands.hpp"
#include "suites/suites.hpp"
#include "support/fake_device.hpp"
#include "support/folder.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

class SessionDeathTest : public Test {
 protected:
  /// Measures 1000 bytes, and then gets stuck in the first copy of 2000.
  void run_until_stuck() const {
    auto const device = std::make_shared<FakeDevice>();
    device->tamper = [](View& source, View&) {
      if (source.size == 2000) std::this_thread::sleep_for(std::chrono::minutes(1));
    };
    Machine const machine{{{"fake", [&] { return Discovery{{device}}; }}}, device->clock()};
    run_command({"test",
                 {"--test-case=upload:aligned", "--size=1000,2000,3000", "--iterations=2", "--timeout=1", "--output",
                  folder.path / "r.json"},
                 ""},
                suites::everything(), machine);
  }

  [[nodiscard]] std::vector<std::string> saved_statuses() const {
    auto const json = nlohmann::json::parse(folder.read("r.json"));
    EXPECT_EQ(json["complete"], false);
    std::vector<std::string> statuses;
    for (auto const& result : json["results"]) statuses.push_back(result["status"]);
    return statuses;
  }

  Folder folder;
};

TEST_F(SessionDeathTest, AHangNamesTheCaseAndKeepsFinishedResults) {
  EXPECT_EXIT(run_until_stuck(), ExitedWithCode(1), "upload:aligned \\(2 kB.*timed out");
  EXPECT_THAT(saved_statuses(), ElementsAre("ok", "failed"));
}

}  // namespace
}  // namespace ferry::test
