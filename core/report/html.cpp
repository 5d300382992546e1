#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/strings.hpp"
#include "report/document.hpp"
#include "report/svg.hpp"

namespace ferry {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Ferry report</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --paper: #fff; --card: #f4f6f8; --ink: #1b1f24; --faint: #59636e; --rule: #dde2e7;
  --good: #14733a; --warning: #8a5a00; --bad: #c21f2b; --heat: 40 130 230 }
.s0 { --c: #1f77d0 } .s1 { --c: #e0590b } .s2 { --c: #16996a } .s3 { --c: #b455c8 }
.s4 { --c: #b08c00 } .s5 { --c: #1aa3b8 } .s6 { --c: #e0457b } .s7 { --c: #7d8590 }
@media (prefers-color-scheme: dark) { :root { --paper: #101418; --card: #1a2027; --ink: #e6eaee; --faint: #9aa4af;
  --rule: #303841; --good: #56d17f; --warning: #e3b341; --bad: #ff8078 } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 1120px;
  margin: auto; padding: 8px 16px 48px; overflow-wrap: anywhere }
h1 { font-size: 1.6em; margin: .5em 0 0 } h2 { font-size: 1.1em; margin: 1.5em 0 .5em } p { margin: .4em 0 }
.good { color: var(--good) } .warning { color: var(--warning) } .bad { color: var(--bad); font-weight: 600 }
.indent { margin: 0 0 .7em 1.2em; color: var(--faint) }
.cards, .charts { display: grid; gap: 12px; margin: 12px 0 }
.cards { grid-template-columns: repeat(auto-fill, minmax(max(150px, 22%), 1fr)) }
.charts { grid-template-columns: repeat(auto-fill, minmax(min(100%, 400px), 1fr)) }
.cards div, figure { background: var(--card); border-radius: 8px; padding: 10px 12px; margin: 0 }
.cards b { display: block; font-size: 1.5em } small { color: var(--faint) } figcaption { font-weight: 600 }
figure small { display: inline-block; margin-right: 1em } figure small::before { content: "● "; color: var(--c) }
.wide { overflow-x: auto; margin: 8px 0 } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 3px 12px; text-align: left; white-space: nowrap; border-bottom: 1px solid var(--rule) }
th { color: var(--faint); font-weight: 500 } .right { text-align: right } tr:hover { background: var(--card) }
svg { display: block; width: 100% } text { font-size: 11.5px; fill: var(--faint) }
.middle { text-anchor: middle } .end { text-anchor: end } .label, .hint { fill: var(--ink) }
.grid { stroke: var(--rule) } .level { stroke: var(--faint); stroke-dasharray: 4 3 }
polyline { fill: none; stroke: var(--c); stroke-width: 1.8 } .range { stroke: var(--c); stroke-width: 3; opacity: .6 }
circle { fill: var(--c); stroke: transparent; stroke-width: 10 } .dot { outline: none } .hint { display: none }
.dot:hover .hint, svg:not(:hover) .dot:focus .hint { display: block }
.dot:hover circle, .dot:focus circle { stroke: var(--c); stroke-opacity: .3 }
</style></head><body>
<h1>Ferry report</h1>
)";

std::string_view class_of(doc::Tone tone) {
  return std::to_array<std::string_view>({"plain", "good", "warning", "bad"}).at(static_cast<std::size_t>(tone));
}

std::string as_html(doc::Heading const& heading) { return "<h2>" + escape_markup(heading.text) + "</h2>"; }

std::string as_html(doc::Paragraph const& paragraph) {
  return fmt::format("<p class=\"{}\">{}</p>", paragraph.text.starts_with(' ') ? "indent" : class_of(paragraph.tone),
                     escape_markup(paragraph.text));
}

std::string as_html(doc::Table const& table) {
  std::string header;
  std::vector<std::string> rows(table.rows.size());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (std::ranges::all_of(table.rows, [&](auto const& row) { return trim(row.at(column)).empty(); })) continue;
    std::string_view const align = table.columns[column].align == doc::Align::right ? " class=\"right\"" : "";
    header += fmt::format("<th{}>{}</th>", align, escape_markup(table.columns[column].name));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      auto const heat = table.heat.find({row, column});
      auto const shade = heat == table.heat.end()
                             ? ""
                             : fmt::format(" style=\"background: rgb(var(--heat) / {:.2f})\"", 0.6 * heat->second);
      rows[row] += fmt::format("<td{}{}>{}</td>", align, shade, escape_markup(trim(table.rows[row][column])));
    }
  }
  auto html = "<div class=\"wide\"><table><tr>" + header + "</tr>";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    html += fmt::format("\n<tr class=\"{}\">{}</tr>",
                        class_of(table.tones.contains(row) ? table.tones.at(row) : doc::Tone::plain), rows[row]);
  }
  return html + "</table></div>";
}

std::string as_html(doc::Cards const& cards) {
  std::string html;
  for (auto const& [label, figure, note] : cards.cards) {
    html += fmt::format("<div>{}<b>{}</b><small>{}</small></div>", escape_markup(label), escape_markup(figure),
                        escape_markup(note));
  }
  return "<div class=\"cards\">" + html + "</div>";
}

std::string as_html(doc::Chart const& chart) {
  auto html = fmt::format("<figure><figcaption>{}</figcaption>{}", escape_markup(chart.title), render_svg(chart));
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    auto const& series = chart.series[i];
    if (!series.name.empty() && !series.dots.empty())
      html += fmt::format("<small class=\"s{}\">{}</small>", i, escape_markup(series.name));
  }
  return html + "</figure>";
}

}  // namespace

std::string render_html(Document const& document) {
  std::string html(head);
  bool among_charts = false;
  for (auto const& block : document) {
    bool const chart = std::holds_alternative<doc::Chart>(block);
    if (std::exchange(among_charts, chart) != chart) html += chart ? "<div class=\"charts\">\n" : "</div>\n";
    html += std::visit([](auto const& each) { return as_html(each); }, block) + '\n';
  }
  return html + (among_charts ? "</div>\n" : "") + "</body></html>\n";
}

}  // namespace ferry
