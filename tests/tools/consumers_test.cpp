// What Ferry writes, as other programs read it.

#include <fmt/format.h>

#include <ferry/report.hpp>

#include "support/shell.hpp"
#include "support/surveys.hpp"

namespace ferry::test {
namespace {

class Consumers : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    if (IsSkipped()) return;
    ASSERT_THAT(
        sh("POCL_DEVICES='pthread pthread' ferry run --test-case '*aligned,peer:copy,duplex:both,latency:launch' "
           "--size 4KiB,64KiB --offset 1..4 --memory pinned,write-combined --iterations 10 --verbose "
           "--warmup-iterations 0 --output run.json"),
        Exits(0));
    folder.write("pasted.txt", source_file("tests/data/nvbandwidth.txt"));
  }
};

TEST_F(Consumers, ResultFilesFollowTheSchema) {
  if (sh("/usr/bin/python3 -c 'import jsonschema'").code != 0) GTEST_SKIP() << "python3-jsonschema is not installed";
  auto const validated = [&](std::string const& command) {
    return sh(command + " >r.json; /usr/bin/python3 -m jsonschema -i r.json " FERRY_SOURCE_DIR
                        "/docs/results.schema.json");
  };
  EXPECT_THAT(validated("cat run.json"), Exits(0));
  EXPECT_THAT(validated("cat " FERRY_SOURCE_DIR "/tests/data/results-v1.json"), Exits(0));
  EXPECT_THAT(validated("ferry report pasted.txt --format json"), Exits(0));
  EXPECT_THAT(validated("ferry doctor --iterations 1 --warmup-iterations 0 --format json"), Exits(0));
  EXPECT_THAT(validated("ferry doctor --device opencl:0 --iterations 1 --min-upload 9999 --duration 0.5 --format json"),
              Exits(0));
  EXPECT_THAT(validated(R"(sed 's/"status":"ok"/"status":"failed"/' run.json)"), Exits(1, "reason"));
}

using SlowConsumers = Consumers;

TEST_F(SlowConsumers, PromtoolAcceptsFiguresAndVerdicts) {
  if (sh("command -v promtool").code != 0) GTEST_SKIP() << "promtool is not installed";
  for (std::string const command : {"report run.json", "report pasted.txt", "doctor pasted.txt --link gen4x16"}) {
    EXPECT_THAT(sh("ferry " + command + " --output r.prom; test -s r.prom && promtool check metrics <r.prom"),
                Exits(0));
  }
}

TEST_F(SlowConsumers, ThePageFitsANarrowWindowInLightAndDark) {
  if (sh("command -v chromium").code != 0) GTEST_SKIP() << "Chromium is not installed";
  ASSERT_THAT(sh("ferry report run.json --output r.html"), Exits(0));
  EXPECT_THAT(folder.read("r.html"), Not(ContainsRegex("(src|href)=\"[^#d]|url\\(|@import")));
  folder.write("probe.html", R"html(<iframe src="r.html" width="380" onload="
    const page = this.contentDocument, root = page.documentElement, count = (what) => page.querySelectorAll(what).length;
    page.querySelector('.dot').focus();
    const hints = [...page.querySelectorAll('.hint')].filter((hint) => hint.getBBox().width > 0).length;
    document.body.textContent = JSON.stringify({
      overflow: root.scrollWidth - root.clientWidth, charts: count('svg'), hints,
      red: parseInt(getComputedStyle(page.body).backgroundColor.slice(4))})"></iframe>)html");
  for (bool const dark : {false, true}) {
    auto const seen = sh(fmt::format("chromium --headless --no-sandbox --user-data-dir=profile --dump-dom "
                                     "--allow-file-access-from-files --disable-background-networking "
                                     "--blink-settings=preferredColorScheme={} probe.html | grep -o '{{.*}}'",
                                     dark ? 0 : 1))
                          .json();
    EXPECT_EQ(seen["overflow"], 0);
    EXPECT_GE(seen["charts"], 3);
    EXPECT_EQ(seen["hints"], 2) << "the two lines about the dot that has the focus";
    EXPECT_EQ(seen["red"] < 128, dark);
  }
}

TEST_F(SlowConsumers, NoPageClipsATable) {
  if (sh("command -v chromium").code != 0) GTEST_SKIP() << "Chromium is not installed";
  folder.write("a.json", render(survey_of({{}, a_cpu}), {Format::json}));
  folder.write("b.json", render(survey_of({{.link_gb_per_s = 20}}), {Format::json}));
  folder.write("probe.html", R"html(<script>function look(frame) {
      const parts = [...frame.contentDocument.querySelectorAll('html, .wide')];
      const clipped = parts.filter((part) => part.scrollWidth > part.clientWidth).length;
      frame.after(`seen: ${parts.length > 1 ? clipped + ' clipped' : 'no table'};`);
    }</script>
    <iframe src="r.html" width="400" onload="look(this)"></iframe>
    <iframe src="r.html" width="1400" onload="look(this)"></iframe>)html");
  for (std::string const command : {"report a.json b.json", "compare a.json b.json", "doctor b.json"}) {
    auto const seen =
        sh("rm -f r.html; ferry " + command +
           " --output r.html >/dev/null; "
           "chromium --headless --no-sandbox --user-data-dir=profile --dump-dom --allow-file-access-from-files "
           "--disable-background-networking probe.html | grep -o 'seen: [0-9n][^;]*'");
    EXPECT_EQ(seen.out, "seen: 0 clipped\nseen: 0 clipped\n") << command;
  }
}

}  // namespace
}  // namespace ferry::test
