#pragma once

#include <filesystem>
#include <string_view>

namespace ferry {

/// A file that is replaced whole or not at all, or a pipe or device that is written once.
class OutputFile {
 public:
  /// Throws UsageError if it could not be written. Changes nothing.
  explicit OutputFile(std::filesystem::path const& path);

  /// Throws Error, and then the old file stands.
  void write(std::string_view content) const;

  [[nodiscard]] bool rewritable() const { return regular_; }
  [[nodiscard]] std::filesystem::path const& path() const { return path_; }

 private:
  [[nodiscard]] std::filesystem::path draft() const;

  std::filesystem::path path_;
  bool regular_ = true;
};

}  // namespace ferry
