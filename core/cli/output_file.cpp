#include "cli/output_file.hpp"

#include <cerrno>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "cli/console.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

std::string complaint(fs::path const& path, int error) {
  return fmt::format("can't write '{}': {}", path.string(), std::generic_category().message(error));
}

/// Returns errno, or 0.
int write_file(fs::path const& path, int flags, std::string_view content) {
  int const file = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (file < 0) return errno;
  int error = write_all(file, content);
  if (error == 0 && (flags & O_CREAT) != 0 && fsync(file) != 0) error = errno;
  if (close(file) != 0 && error == 0) error = errno;
  return error;
}

}  // namespace

OutputFile::OutputFile(fs::path const& path) : path_(path) {
  std::error_code ignored;
  auto const status = fs::status(path, ignored);
  if (status.type() == fs::file_type::none) throw UsageError(complaint(path, ignored.value()));
  if (fs::is_directory(status) || !path.has_filename()) throw UsageError(complaint(path, EISDIR));
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) throw UsageError(complaint(path, errno));
  // /dev/stdout may lead to a regular file, which the shell holds open.
  regular_ = (!fs::exists(status) || fs::is_regular_file(status)) && !path.string().starts_with("/dev/std") &&
             !path.string().starts_with("/dev/fd/");
  if (!regular_) return;

  // A link stays a link.
  while (fs::is_symlink(path_, ignored)) path_ = path_.parent_path() / fs::read_symlink(path_);
  auto const trial = draft();
  int const error = write_file(trial, O_CREAT | O_EXCL, "\n");
  fs::remove(trial, ignored);
  if (error != 0) throw UsageError(complaint(path, error));
}

fs::path OutputFile::draft() const {
  return path_.parent_path() / fmt::format(".ferry-{:08x}.part", std::random_device()());
}

void OutputFile::write(std::string_view content) const {
  if (!regular_) {
    if (int const error = write_file(path_, O_APPEND, content)) throw Error(complaint(path_, error));
    return;
  }
  auto const next = draft();
  int error = write_file(next, O_CREAT | O_EXCL, content);
  if (struct stat old{}; error == 0 && stat(path_.c_str(), &old) == 0) chmod(next.c_str(), old.st_mode & 0777U);
  if (error == 0 && rename(next.c_str(), path_.c_str()) != 0) error = errno;
  if (error == 0) return;
  unlink(next.c_str());
  throw Error(complaint(path_, error));
}

}  // namespace ferry
