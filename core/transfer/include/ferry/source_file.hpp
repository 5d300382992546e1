#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include <ferry/buffer.hpp>

namespace ferry {

/// A regular file, open for a Transfer to upload from. Copies of it share one descriptor, and any thread may use it.
class SourceFile {
 public:
  /// Throws UsageError, with the cause, unless it is a regular file that can be read.
  explicit SourceFile(std::filesystem::path const& path);
  /// The same for an open file, which must not be O_DIRECT. The descriptor stays the caller's, and keeps its position.
  /// As with any `close`, the end of a SourceFile drops the process's `fcntl` locks on the file.
  explicit SourceFile(int descriptor);

  /// As it is now.
  [[nodiscard]] std::uint64_t size() const;
  /// Throws UsageError unless the file now holds these bytes.
  void check_range(std::uint64_t offset, std::uint64_t size) const;
  /// Fills `bytes`. Throws Error if the file ends first, or can't be read.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  struct Open;

  [[nodiscard]] Open const& opened() const;

  std::shared_ptr<Open const> open_;
};

/// The bytes of a file from `offset` on, as many as fill `target`.
struct FilePart {
  std::uint64_t offset = 0;
  View target;
};

}  // namespace ferry
