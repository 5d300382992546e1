#pragma once

#include <functional>
#include <string>
#include <vector>

namespace ferry {

struct FolderListing {
  std::vector<std::string> files{};        ///< that are to be read, in the order of their names
  std::vector<std::string> passed_over{};  ///< other files, and folders that are hidden or can't be opened

  /// Names the first few of those, and counts the rest.
  void note_passed_over(std::function<void(std::string const&)> const& note) const;
};

/// With its subfolders. A file that several links lead to comes once. Throws UsageError if it can't be opened.
FolderListing list_folder(std::string const& folder);

/// Whether a path is that folder or lies in it, wherever their links lead.
bool lies_in(std::string const& path, std::string const& folder);

/// Whether its name ends in .json, .txt, .csv or .log.
bool is_named_like_results(std::string const& path);
/// Whether it is compressed, and named as a result or a job's output is. It may hold a failure.
bool is_packed_result(std::string const& path);

[[noreturn]] void refuse_folder_without_results(std::string const& folder);

}  // namespace ferry
