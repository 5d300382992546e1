#include "base/output_file.hpp"

#include <cerrno>
#include <fcntl.h>
#include <linux/limits.h>
#include <random>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/descriptors.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

fs::path draft_beside(fs::path const& path) {
  return path.parent_path() / fmt::format(".ferry-{:08x}.part", std::random_device()());
}

/// Returns errno, or 0.
int write_file(fs::path const& path, std::string_view content, int flags, mode_t mode = 0) {
  int const file = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, mode);
  if (file < 0) return errno;
  int error = write_all(file, content);
  if (error == 0 && ftruncate(file, static_cast<off_t>(content.size())) != 0) error = errno;
  if (error == 0 && fsync(file) != 0) error = errno;
  if (close(file) != 0 && error == 0) error = errno;
  return error;
}

bool copy_access_list(fs::path const& from, fs::path const& to) {
  constexpr char const* attribute = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  auto const size = getxattr(from.c_str(), attribute, list.data(), list.size());
  if (size >= 0) return setxattr(to.c_str(), attribute, list.data(), static_cast<std::size_t>(size), 0) == 0;
  // A new file inherits one from its folder.
  removexattr(to.c_str(), attribute);
  return true;
}

/// False where the draft can't stand in for the old file: one with other names, another user's, or a mount point.
bool rename_over(fs::path const& draft, fs::path const& path, struct stat const& old) {
  if (old.st_nlink > 1) return false;
  if (chown(draft.c_str(), old.st_uid, old.st_gid) != 0) return false;
  if (!copy_access_list(path, draft)) return false;
  if (chmod(draft.c_str(), old.st_mode & ALLPERMS) != 0) return false;
  return rename(draft.c_str(), path.c_str()) == 0;
}

/// Returns errno, or 0.
int create_whole(fs::path const& path, std::string_view content) {
  auto const draft = draft_beside(path);
  int error = write_file(draft, content, O_CREAT | O_EXCL, DEFFILEMODE);
  if (error == 0 && rename(draft.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(draft.c_str());
  return error;
}

/// Returns errno, or 0.
int replace_whole(fs::path const& path, std::string_view content, struct stat const& old) {
  auto const draft = draft_beside(path);
  int const error = write_file(draft, content, O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (error == 0 && rename_over(draft, path, old)) return 0;
  unlink(draft.c_str());
  if (error != 0) return error;
  // The draft has shown that there is room.
  return write_file(path, content, 0);
}

}  // namespace

std::string cannot_write(fs::path const& path, int error) {
  return fmt::format("can't write '{}': {}", path.string(), std::generic_category().message(error));
}

OutputFile::OutputFile(fs::path const& path) : path_(path) {
  std::error_code ignored;
  auto const status = fs::status(path, ignored);
  if (status.type() == fs::file_type::none) throw UsageError(cannot_write(path, ignored.value()));
  if (fs::is_directory(status) || !path.has_filename()) throw UsageError(cannot_write(path, EISDIR));
  if (fs::exists(status) && !fs::is_regular_file(status)) throw UsageError(cannot_write(path, EINVAL));
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) throw UsageError(cannot_write(path, errno));

  // A link stays a link.
  while (fs::is_symlink(path_, ignored)) path_ = path_.parent_path() / fs::read_symlink(path_);
  auto const trial = draft_beside(path_);
  int const error = write_file(trial, "\n", O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  fs::remove(trial, ignored);
  if (error != 0) throw UsageError(cannot_write(path, error));
}

void OutputFile::write(std::string_view content) const {
  struct stat old {};
  bool const exists = stat(path_.c_str(), &old) == 0;
  int const error = exists ? replace_whole(path_, content, old) : create_whole(path_, content);
  if (error != 0) throw Error(cannot_write(path_, error));
}

}  // namespace ferry
