#include "cli/outputs.hpp"

#include <algorithm>
#include <map>
#include <unistd.h>

#include <fmt/ranges.h>

#include <ferry/doctor.hpp>

#include "base/strings.hpp"
#include "cli/console.hpp"
#include "report/names.hpp"

namespace ferry {
namespace {

bool reported(std::function<void()> const& write) {
  try {
    write();
    return true;
  } catch (Error const& error) {
    note(error.what());
    return false;
  }
}

}  // namespace

std::string render_with_findings(Report const& report, Style const& style) {
  return render(report, style, style.format == Format::html ? findings_in(report) : std::vector<Finding>{});
}

std::vector<Format> Outputs::all_formats() {
  std::vector<Format> formats;
  formats.reserve(names<Format>.size());
  for (auto const name : names<Format>) formats.push_back(parse_name<Format>("format", name));
  return formats;
}

std::vector<std::string> Outputs::format_names() const {
  std::vector<std::string> list(formats_.size());
  std::ranges::transform(formats_, list.begin(), name_of<Format>);
  return list;
}

Format Outputs::parse_format(std::string const& name) const {
  if (std::ranges::count(format_names(), name) == 0) refuse_choice("format", name, format_names());
  return parse_name<Format>("format", name);
}

Flags Outputs::flags() {
  return {
      {"format", "FORMAT", fmt::format("for standard output: {}", fmt::join(format_names(), ", ")),
       [this](std::string const& name) { style_.format = parse_format(name); }},
      {"output", "[FORMAT:]FILE", "also write this file; repeatable; without FORMAT, by the extension",
       [this](std::string const& text) { add(text); }},
      {"unit", "UNIT", "for rates that people read: GB/s, GiB/s, Gbit/s",
       [this](std::string const& name) { style_.unit = parse_name<RateUnit>("unit", name); }},
  };
}

void Outputs::add(std::string const& text) {
  auto const colon = text.find(':');
  auto const prefix = text.substr(0, colon);
  if (colon != std::string::npos && std::ranges::count(names<Format>, prefix) != 0) {
    return add(parse_format(prefix), text.substr(colon + 1));
  }
  if (colon != std::string::npos && !prefix.empty() &&
      std::ranges::all_of(prefix, [](char c) { return c >= 'a' && c <= 'z'; })) {
    refuse_choice("format", prefix, format_names());
  }
  static std::map<std::string, std::string> const by_extension{
      {".txt", "table"}, {".json", "json"}, {".csv", "csv"},        {".md", "markdown"},
      {".html", "html"}, {".htm", "html"},  {".prom", "prometheus"}};
  auto const known = by_extension.find(lower(std::filesystem::path(text).extension().string()));
  if (known == by_extension.end()) {
    throw UsageError(fmt::format("the extension of '{}' names no format; write FORMAT:FILE, with FORMAT one of {}",
                                 text, fmt::join(format_names(), ", ")));
  }
  add(parse_format(known->second), text);
}

void Outputs::add(Format format, std::string const& path) {
  OutputFile file(path == "-" ? "/dev/stdout" : path);
  for (auto const& [other_format, other] : files_) {
    if (file.rewritable() && other.rewritable() && other_format != format &&
        weakly_canonical(absolute(other.path())) == weakly_canonical(absolute(file.path()))) {
      throw UsageError(fmt::format("'{}' is named for two formats", path));
    }
  }
  files_.emplace_back(format, std::move(file));
}

void Outputs::protect(std::string const& input) const {
  for (auto const& entry : files_) {
    if (std::error_code absent; entry.second.rewritable() && equivalent(entry.second.path(), input, absent)) {
      throw UsageError(fmt::format("--output would replace the input '{}'; name another file", input));
    }
  }
}

void Outputs::update(Render const& render) const {
  for (auto const& [format, file] : files_) {
    try {
      if (file.rewritable()) file.write(render({format, style_.unit}));
    } catch (Error const&) {
      // The disk may have room again by the end.
    }
  }
}

bool Outputs::save(Render const& render) const {
  bool saved = true;
  for (auto const& entry : files_) saved &= reported([&] { entry.second.write(render({entry.first, style_.unit})); });
  return saved;
}

bool Outputs::show(Render const& render) const {
  return reported([&] { print(render({style_.format, style_.unit, wants_colour(STDOUT_FILENO)})); });
}

bool Outputs::deliver(Render const& render) const {
  bool const saved = save(render);
  return show(render) && saved;
}

}  // namespace ferry
