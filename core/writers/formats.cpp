#include "writers/formats.hpp"

#include "writers/csv.hpp"
#include "writers/json.hpp"
#include "writers/summary.hpp"

namespace ferry {

std::string render(Document const& document, Style const& style) {
  return style.format == Format::markdown ? render_markdown(document) : render_text(document, style.colour);
}

std::string render(Report const& report, Style const& style) {
  switch (style.format) {
    case Format::json:
      return render_json(report);
    case Format::csv:
      return render_csv(report);
    default:
      return render(summarise(report, style.unit), style);
  }
}

}  // namespace ferry
