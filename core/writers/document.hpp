#pragma once

#include <string>
#include <variant>
#include <vector>

namespace ferry {

/// What people read, apart from how it is drawn. All its text is plain: renderers escape it.
namespace doc {

struct Heading {
  std::string text;
};

enum class Tone { plain, good, warning, bad };

struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
};

enum class Align { left, right };

struct Column {
  std::string name;
  Align align = Align::left;
  bool expendable = false;  ///< left out before anything is wrapped
};

struct Table {
  std::vector<Column> columns{};
  std::vector<std::vector<std::string>> rows{};
};

}  // namespace doc

using Document = std::vector<std::variant<doc::Heading, doc::Paragraph, doc::Table>>;

inline constexpr std::size_t text_width = 100;

/// At most `text_width` columns wide.
std::string render_text(Document const& document, bool colour = false);
std::string render_markdown(Document const& document);

}  // namespace ferry
