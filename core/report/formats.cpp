#include "report/formats.hpp"

#include <nlohmann/json.hpp>

#include "report/comparison.hpp"
#include "report/csv.hpp"
#include "report/diagnosis.hpp"
#include "report/gbench.hpp"
#include "report/json.hpp"
#include "report/page.hpp"
#include "report/prometheus.hpp"
#include "report/summary.hpp"

namespace ferry {

Document& operator+=(Document& first, Document const& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string render(Document const& document, Style const& style) {
  if (style.format == Format::html) return render_html(document);
  return style.format == Format::markdown ? render_markdown(document) : render_text(document, style.colour);
}

std::string render(Report const& report, Style const& style) {
  switch (style.format) {
    case Format::json:
      return render_json(report);
    case Format::csv:
      return render_csv(report);
    case Format::gbench:
      return render_gbench(report);
    case Format::prometheus:
      return render_prometheus(report);
    case Format::html:
      return render_html(page_of(report, findings_of(report), style.unit));
    default:
      return render(summarise(report, style.unit), style);
  }
}

std::string render(Comparison const& comparison, Report const* run, Style const& style) {
  if (style.format == Format::json) {
    return run != nullptr ? render_json(*run, {{"comparison", to_json(comparison)}})
                          : dump(to_json(comparison), 2) + '\n';
  }
  if (style.format != Format::table && style.format != Format::markdown && style.format != Format::html) {
    return run != nullptr ? render(*run, style) : render_csv(comparison);
  }
  auto verdict = verdict_on(comparison);
  auto const rows = summarise(comparison, style.unit);
  if (style.format == Format::html && run != nullptr) return render_html(page_of(*run, verdict += rows, style.unit));
  auto figures = run != nullptr ? summarise(*run, style.unit) : Document{};
  // A terminal is read from its end, and a page from its top.
  if (style.format == Format::table) return render((figures += rows) += verdict, style);
  return render((verdict += rows) += figures, style);
}

std::string render(Diagnosis const& diagnosis, Report const* run, Style const& style) {
  switch (style.format) {
    case Format::json:
      return run != nullptr ? render_json(*run, to_json(diagnosis)) : dump(to_json(diagnosis), 2) + '\n';
    case Format::csv:
      return render_csv(diagnosis);
    case Format::prometheus:
      return render_prometheus(diagnosis) + (run != nullptr ? render_prometheus(*run) : "");
    default:
      auto const document = summarise(diagnosis, style.unit);
      return render(style.format == Format::html && run != nullptr ? page_of(*run, document, style.unit) : document,
                    style);
  }
}

}  // namespace ferry
