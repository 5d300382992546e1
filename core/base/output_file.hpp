#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ferry {

/// A regular file that is replaced whole or not at all. It keeps its owner, group, permissions and links.
class OutputFile {
 public:
  /// Throws UsageError if it could not be written. Changes nothing.
  explicit OutputFile(std::filesystem::path const& path);

  /// Throws Error, and then the old file stands.
  void write(std::string_view content) const;

  [[nodiscard]] std::filesystem::path const& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// "can't write 'PATH': " and what `error`, an errno, means.
std::string cannot_write(std::filesystem::path const& path, int error);

}  // namespace ferry
