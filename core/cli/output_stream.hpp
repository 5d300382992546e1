#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ferry {

/// An output that can only be added to: a pipe, a device, or whatever one of the process's descriptors leads to.
class OutputStream {
 public:
  static OutputStream standard_output();
  static OutputStream standard_error();
  /// Nothing where `path` is a file to replace. Throws UsageError if it could not be written.
  static std::optional<OutputStream> at(std::filesystem::path const& path);

  /// Waits for a reader, however long that takes. Throws Error.
  void write(std::string_view content) const;

  [[nodiscard]] bool is_standard_output() const;
  [[nodiscard]] std::filesystem::path const& path() const { return path_; }
  /// For messages.
  [[nodiscard]] std::string name() const;

 private:
  OutputStream(std::filesystem::path path, std::optional<int> descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  std::optional<int> descriptor_;
};

/// The N of a path that leads to /dev/fd/N, as /dev/stdout does.
std::optional<int> descriptor_named(std::filesystem::path path);
/// Both exist and are one. Unlike std::filesystem::equivalent, it takes pipes and devices.
bool same_file(std::filesystem::path const& first, std::filesystem::path const& second);

}  // namespace ferry
