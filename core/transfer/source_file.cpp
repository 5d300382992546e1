#include <cerrno>
#include <fcntl.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

#include <fmt/format.h>

#include <ferry/error.hpp>
#include <ferry/source_file.hpp>

namespace ferry {

struct SourceFile::Open {
  /// Takes over what `open` returns.
  template <typename Opening>
  Open(std::string file_name, Opening open) : name(std::move(file_name)), descriptor(open()) {
    if (descriptor < 0) throw UsageError(failure());
  }
  Open(Open const&) = delete;
  ~Open() { close(descriptor); }

  [[nodiscard]] std::string failure() const {
    return fmt::format("can't read {}: {}", name, std::generic_category().message(errno));
  }

  [[nodiscard]] struct stat status() const {
    struct stat found {};
    if (fstat(descriptor, &found) != 0) throw Error(failure());
    return found;
  }

  void check_readable() const {
    auto const flags = static_cast<unsigned>(fcntl(descriptor, F_GETFL));
    if (!S_ISREG(status().st_mode)) throw UsageError(name + " is not a regular file");
    if ((flags & O_ACCMODE) == O_WRONLY) throw UsageError(name + " is open only for writing");
    if ((flags & O_DIRECT) != 0) throw UsageError(name + " is open with O_DIRECT; give the file's path instead");
  }

  std::string name;
  int descriptor;
};

SourceFile::SourceFile(std::filesystem::path const& path)
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    : open_(std::make_shared<Open>(fmt::format("'{}'", path.string()),
                                   [&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); })) {
  open_->check_readable();
}

SourceFile::SourceFile(int descriptor)
    : open_(std::make_shared<Open>(fmt::format("descriptor {}", descriptor),
                                   [&] { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); })) {
  open_->check_readable();
}

SourceFile::Open const& SourceFile::opened() const {
  if (!open_) throw UsageError("this SourceFile has been moved from");
  return *open_;
}

std::uint64_t SourceFile::size() const { return static_cast<std::uint64_t>(opened().status().st_size); }

void SourceFile::check_range(std::uint64_t offset, std::uint64_t size) const {
  auto const held = this->size();
  if (offset <= held && size <= held - offset) return;
  throw UsageError(fmt::format("{} has {} bytes, too few for {} from offset {}", open_->name, held, size, offset));
}

// A mapping would be no faster, and raises SIGBUS if the file shrinks.
void SourceFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  auto const& file = opened();
  while (!bytes.empty()) {
    auto const count = pread(file.descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw Error(file.failure());
    if (count == 0) throw Error(fmt::format("{} ended at {} bytes while it was read", file.name, size()));
    offset += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

}  // namespace ferry
