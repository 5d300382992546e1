#include "cli/axis_help.hpp"
#include "cli/completion.hpp"
#include "cli/man_page.hpp"
#include "cli/run_options.hpp"
#include "support/shell.hpp"

namespace ferry::test {
namespace {

TEST(Help, GivesEachAxisThatCanBeSetWithItsFlag) {
  auto fixed = Axis::count("rank", "2");
  fixed.fixed = true;
  Group const group{"filters",
                    {{"blur", {}, {Axis::bytes("size", "1MiB"), Axis::count("seed", "3"), fixed}},
                     {"sharpen", {}, {Axis::bytes("size", "2MiB"), Axis::choice("edge", {"wrap", "clamp"})}}}};
  RunOptions options;
  auto const help = help_on_axes(group, selection_flags(options) + sampling_flags(options));
  EXPECT_THAT(help, ContainsRegex("--axis edge= +wrap, clamp +wrap +sharpen"));
  EXPECT_THAT(help, ContainsRegex("--axis seed= +counts +3 +blur"));
  EXPECT_THAT(help, ContainsRegex("--size +sizes +see --list +blur, sharpen"));
  EXPECT_THAT(help, Not(HasSubstr("rank")));
}

using HelpOfAProgram = Shell;

TEST_F(HelpOfAProgram, EndsWithItsAxes) { EXPECT_THAT(sh("ferry run --help").out, HasSubstr("--axis depth=")); }

TEST_F(HelpOfAProgram, OpensWithTheJobs) {
  EXPECT_THAT(sh("ferry --help").out,
              ContainsRegex("Compare devices.*Check a machine.*Guard CI.*Speed up a program.*Usage.*doctor"));
}

TEST_F(HelpOfAProgram, IsAManPageWithEveryFlag) {
  auto const flags_in = [&](std::string const& help) {
    return sh(help + " | grep -oE '^ +--[a-z-]+' | tr -d ' ' | sort -u");
  };
  for (std::string const program : {"ferry run", "ferry doctor", "ferry trace", "bm_copy_buffer"}) {
    auto const page = flags_in(program + " --help=man | groff -man -Tascii -ww -P-cbou");
    EXPECT_THAT(page.out, HasSubstr("--output\n"));
    EXPECT_EQ(page.out, flags_in(program + " --help").out) << program;
    EXPECT_EQ(page.err, "");
  }
}

class Completion : public Shell {
 protected:
  /// What bash would offer after `script`, for words that it has split.
  [[nodiscard]] std::string offers(std::string const& words, std::string const& script = "ferry --help=bash") const {
    return sh(fmt::format(". <({}); COMP_WORDS=({}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n"
                          "$(complete -p $COMP_WORDS | cut -d' ' -f5); printf '%s ' \"${{COMPREPLY[@]}}\"",
                          script, words))
        .out;
  }
};

TEST_F(Completion, OffersCommandsFlagsAndValues) {
  std::map<std::string, std::string> const expected{
      {"ferry d", "devices doctor "},
      {"ferry doctor --expect", "--expect-devices --expect-hosts "},
      {"ferry doctor --fail-on ''", "fail warn "},
      {"ferry run --backend = c", "cuda "},
      {"ferry run --clock =", "host device "},
      {"ferry run --memory pageable,pi", "pageable,pinned "},
      {"ferry run --test-case upload : mis", "misaligned "},
      {"ferry run --test-case = peer : copy,host :", "copy "},
      {"ferry run --no-check --no-", "--no-check "},
  };
  for (auto const& [words, offered] : expected) EXPECT_EQ(offers(words), offered) << words;
  EXPECT_EQ(offers("bm_copy_buffer --test-case up", "bm_copy_buffer --help=bash"), "upload:aligned upload:misaligned ");
}

TEST_F(Completion, LeavesFilesAndAProgramsOwnFlagsToBash) {
  for (std::string const words : {"ferry report ''", "ferry run --output ''", "ferry trace -- ls --", "ferry x --"})
    EXPECT_EQ(offers(words), " ") << words;
}

TEST_F(Completion, AndTheManPageKeepAUsersNamesText) {
  std::string const name = "$(touch ran) 'x'";
  Syntax const syntax{"mine", ".so /etc/passwd\n'br \\fB", {{"case", "NAME", "", {}, {name}}}};
  folder.write("script", bash_completion(syntax));
  EXPECT_EQ(offers("mine --case ''", "cat script"), name + ' ');
  EXPECT_FALSE(exists(folder.path / "ran"));

  folder.write("page", man_page(syntax));
  EXPECT_THAT(sh("groff -man -Tascii -P-cbou page").out, HasSubstr(".so /etc/passwd 'br \\fB"));
}

}  // namespace
}  // namespace ferry::test
