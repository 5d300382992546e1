#include "report/names.hpp"

#include <filesystem>
#include <map>

#include "base/strings.hpp"

namespace ferry {

std::optional<Format> format_by_extension(std::string const& path) {
  static std::map<std::string, Format> const formats{
      {".txt", Format::table}, {".json", Format::json}, {".csv", Format::csv},        {".md", Format::markdown},
      {".html", Format::html}, {".htm", Format::html},  {".prom", Format::prometheus}};
  auto const known = formats.find(lower(std::filesystem::path(path).extension().string()));
  if (known == formats.end()) return std::nullopt;
  return known->second;
}

}  // namespace ferry
