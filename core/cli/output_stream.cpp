#include "cli/output_stream.hpp"

#include <cerrno>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ferry/error.hpp>

#include "base/output_file.hpp"
#include "base/quantity.hpp"
#include "cli/console.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

fs::path path_of_descriptor(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

bool is_open_for_writing(int descriptor) {
  int const flags = fcntl(descriptor, F_GETFL);
  return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

/// Opened again or replaced, such a file would lose what the descriptor writes.
std::optional<int> descriptor_behind(fs::path const& path) {
  auto const named = descriptor_named(path);
  // A file that the notes go to is replaced, as they would spoil its format.
  std::error_code unknown;
  if (!named && fs::is_regular_file(path, unknown) && same_file(path, path_of_descriptor(STDERR_FILENO))) return {};
  for (int const descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (same_file(path, path_of_descriptor(descriptor))) return descriptor;
  }
  return named;
}

/// After `>file 2>file` each has a position of its own, and would write over the other.
void share_position_with_errors() {
  if (same_file(path_of_descriptor(STDOUT_FILENO), path_of_descriptor(STDERR_FILENO))) {
    dup2(STDOUT_FILENO, STDERR_FILENO);
  }
}

/// Returns errno, or 0.
int open_and_write(fs::path const& path, std::string_view content) {
  constexpr int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY;
  int file = open(path.c_str(), flags | O_NONBLOCK);
  if (std::error_code unknown; file < 0 && errno == ENXIO && fs::is_fifo(path, unknown)) {
    note_unless_stalled("waiting for a reader of '" + path.string() + "'");
    file = open(path.c_str(), flags);
  }
  if (file < 0) return errno;
  int error = write_all(file, content);
  if (close(file) != 0 && error == 0) error = errno;
  return error;
}

}  // namespace

std::optional<int> descriptor_named(fs::path path) {
  std::error_code unknown;
  // Links that form a loop have no status.
  if (!fs::exists(path, unknown)) return std::nullopt;
  for (; fs::is_symlink(path, unknown); path = path.parent_path() / fs::read_symlink(path)) {
    auto const number = parse_digits(path.filename().string());
    if (number && same_file(path.parent_path(), "/proc/self/fd")) return static_cast<int>(*number);
  }
  return std::nullopt;
}

bool same_file(fs::path const& first, fs::path const& second) {
  struct stat one {};
  struct stat other {};
  if (stat(first.c_str(), &one) != 0 || stat(second.c_str(), &other) != 0) return false;
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

OutputStream OutputStream::standard_output() { return {path_of_descriptor(STDOUT_FILENO), STDOUT_FILENO}; }

OutputStream OutputStream::standard_error() { return {path_of_descriptor(STDERR_FILENO), STDERR_FILENO}; }

std::optional<OutputStream> OutputStream::at(fs::path const& path) {
  if (auto const descriptor = descriptor_behind(path)) {
    if (!is_open_for_writing(*descriptor)) throw UsageError(cannot_write(path, EBADF));
    if (*descriptor == STDOUT_FILENO) share_position_with_errors();
    return OutputStream(path, descriptor);
  }
  if (std::error_code unknown; !fs::is_other(path, unknown)) return std::nullopt;
  if (access(path.c_str(), W_OK) != 0) throw UsageError(cannot_write(path, errno));
  return OutputStream(path, std::nullopt);
}

void OutputStream::write(std::string_view content) const {
  if (is_standard_output()) return print(content);
  int const error = descriptor_ ? write_all(*descriptor_, content) : open_and_write(path_, content);
  if (error != 0) throw Error(cannot_write(path_, error));
}

bool OutputStream::is_standard_output() const { return descriptor_ == STDOUT_FILENO; }

std::string OutputStream::name() const { return is_standard_output() ? "standard output" : "'" + path_.string() + "'"; }

}  // namespace ferry
