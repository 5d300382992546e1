#pragma once

#include <string_view>

namespace ferry {

/// The name of the installed Python package that has this file, or nothing.
inline std::string_view package_of(std::string_view path) {
  constexpr std::string_view folder_end = "-packages/";
  constexpr auto nowhere = std::string_view::npos;
  if (path.find("/site-packages/") == nowhere && path.find("/dist-packages/") == nowhere) return {};
  path.remove_prefix(path.rfind(folder_end) + folder_end.size());
  return path.substr(0, path.find_first_of("/."));
}

}  // namespace ferry
