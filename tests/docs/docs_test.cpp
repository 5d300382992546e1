#include <regex>

#include <ferry/suites.hpp>

#include "base/strings.hpp"
#include "results/names.hpp"
#include "support/matchers.hpp"
#include "support/reports.hpp"

namespace ferry::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pages() {
  std::vector<fs::path> found{FERRY_SOURCE_DIR "/README.md", FERRY_SOURCE_DIR "/CHANGELOG.md",
                              FERRY_SOURCE_DIR "/CONTRIBUTING.md"};
  for (auto const* folder :
       {"core", "core/analysis", "core/results/readers", "core/transfer", "examples/deploy", "tests", "trace"}) {
    found.push_back(fs::path(FERRY_SOURCE_DIR) / folder / "README.md");
  }
  for (auto const& entry : fs::directory_iterator(FERRY_SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md") found.push_back(entry.path());
  }
  return found;
}

/// The first group of each match.
std::vector<std::string> matches(fs::path const& page, std::string const& pattern) {
  auto const text = read_file(page);
  std::regex const expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

TEST(Docs, TheirCodeIsTheExamples) {
  std::string examples;
  for (auto const& entry : fs::recursive_directory_iterator(FERRY_SOURCE_DIR "/examples")) {
    if (entry.path().extension() == ".cpp") examples += read_file(entry.path());
  }
  std::regex const indent("\n +");
  examples = std::regex_replace(examples, indent, "\n");
  std::vector<std::string> blocks;
  for (auto const& page : pages()) std::ranges::move(matches(page, "```cpp\n([^`]*)```"), std::back_inserter(blocks));
  EXPECT_GE(blocks.size(), 4);
  for (auto const& block : blocks) {
    EXPECT_NE(examples.find(std::regex_replace(block, indent, "\n")), std::string::npos) << block;
  }
}

TEST(Docs, TheirLinksLeadToFiles) {
  for (auto const& page : pages()) {
    for (auto const& link : matches(page, R"(\]\(([^):#]+)[)#])"))
      EXPECT_TRUE(exists(page.parent_path() / link)) << link;
  }
}

TEST(Docs, TheirLinksLeadToHeadings) {
  auto const anchors_in = [](fs::path const& page) {
    auto anchors = matches(page, "\n#+ (.*)");
    for (auto& anchor : anchors) {
      anchor = std::regex_replace(lower(anchor), std::regex("[^a-z0-9 -]"), "");
      std::ranges::replace(anchor, ' ', '-');
    }
    return anchors;
  };
  for (auto const& page : pages()) {
    for (auto const& link : matches(page, R"(\]\(([^):]*#[^)]+)\))")) {
      auto const parts = split(link, '#');
      EXPECT_THAT(anchors_in(parts[0].empty() ? page : page.parent_path() / parts[0]), Contains(parts[1])) << page;
    }
  }
}

TEST(Docs, DescribeEveryFinding) {
  std::string text;
  for (auto const& page : pages()) text += read_file(page);
  for (auto const code : names<FindingCode>) EXPECT_NE(text.find(fmt::format("`{}`", code)), std::string::npos) << code;
}

TEST(Docs, DescribeEveryCase) {
  auto const text = source_file("docs/cases.md");
  for (auto const& test : suites::everything().cases) EXPECT_THAT(text, HasSubstr('`' + test.name + '`'));
}

}  // namespace
}  // namespace ferry::test
