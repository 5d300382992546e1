#include "cli/man_page.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "measure/context.hpp"

namespace ferry {
namespace {

/// No line of it can be taken for a request, and no dash or quote for a typographer's.
std::string roff_text(std::string const& text) {
  std::string escaped;
  for (char const character : text) {
    bool const starts_line = escaped.empty() || escaped.back() == '\n';
    if (starts_line && character == '.') escaped += "\\&";
    switch (character) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      default:
        escaped += character;
    }
  }
  return escaped;
}

/// "ferry run" has the page ferry-run.
std::string page_name(std::string program) {
  std::ranges::replace(program, ' ', '-');
  return roff_text(program);
}

/// The summary's first sentence, on one line.
std::string purpose_of(std::string summary) {
  std::ranges::replace(summary, '\n', ' ');
  summary += ' ';
  return roff_text(summary.substr(0, summary.find(". ")));
}

std::string flag_entry(Flag const& flag) {
  auto const value = flag.value.empty() ? "" : fmt::format(" \\fI{}\\fR", roff_text(flag.value));
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff_text("--" + flag.name), value, roff_text(flag.help));
}

}  // namespace

std::string man_page(Syntax const& syntax, std::vector<std::string> const& related) {
  auto const name = page_name(syntax.program);
  auto page = fmt::format(".TH \"{}\" 1 \"\" \"Ferry {}\"\n", name, version());
  page += fmt::format(".SH NAME\n{} \\- {}\n", name, purpose_of(syntax.summary));
  page += fmt::format(".SH SYNOPSIS\n{}\n", roff_text(syntax.usage()));
  page += fmt::format(".SH DESCRIPTION\n{}\n", roff_text(syntax.summary));
  // Its columns are lined up with spaces.
  if (!syntax.epilogue.empty()) page += fmt::format(".nf\n{}.fi\n", roff_text(syntax.epilogue));
  page += ".SH OPTIONS\n";
  for (auto const& flag : syntax.flags) page += flag_entry(flag);

  page += ".SH SEE ALSO\n";
  for (auto const& other : related) page += fmt::format(".BR {} (1)\n", page_name(other));
  page += ".PP\nFerry's manual is installed in share/doc/ferry, and starts at README.md.\n";
  return page + "Its page docs/usage.md has the exit codes.\n";
}

}  // namespace ferry
