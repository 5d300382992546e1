#include "record/python_site.hpp"

#include <algorithm>
#include <array>
#include <unistd.h>

namespace ferry::trace {
namespace {

constexpr std::size_t most_python_frames = 6;

/// From the one that says least about where a copy comes from.
enum class Author { python, framework, package, user };

/// A package may be anywhere, as a checkout or by `pip --target`. A user's folder that only has its name is none.
bool is_in_package(std::string const& file, std::string_view folder) {
  auto const start = file.rfind('/' + std::string(folder));
  if (start == std::string::npos) return false;
  auto const marker = file.substr(0, start + 1 + folder.size()) + "__init__.py";
  return access(marker.c_str(), F_OK) == 0;
}

Author author_of(RawFrame const& frame) {
  constexpr auto frameworks =
      std::to_array<std::string_view>({"torch/", "cupy/", "cupyx/", "jax/", "jaxlib/", "numpy/", "numba/", "pyopencl/",
                                       "pycuda/", "tensorflow/", "ferry/"});
  constexpr std::string_view packages = "-packages/";
  constexpr auto nowhere = std::string_view::npos;
  std::string_view const file = frame.file;

  if (file.find("/site-packages/") != nowhere || file.find("/dist-packages/") != nowhere) {
    auto const inside = file.substr(file.rfind(packages) + packages.size());
    bool const is_framework =
        std::ranges::any_of(frameworks, [&](std::string_view name) { return inside.starts_with(name); });
    return is_framework ? Author::framework : Author::package;
  }
  if (file.find("/lib/python3.") != nowhere || file.find("/lib64/python3.") != nowhere) return Author::python;
  // Code in angle brackets has no file. Of such code, users type only these.
  if (file.starts_with('<')) {
    bool const at_top = frame.function == "<module>";
    bool const typed = file == "<stdin>" || file.find("python-input") != nowhere || (file == "<string>" && at_top);
    return typed ? Author::user : Author::python;
  }
  // A script that pip wrote does nothing but call a package.
  auto const folder_end = file.rfind('/');
  bool const is_launcher =
      folder_end != nowhere && file.substr(0, folder_end).ends_with("/bin") && !file.ends_with(".py");
  auto const is_in = [&](std::string_view name) { return is_in_package(frame.file, name); };
  return is_launcher || std::ranges::any_of(frameworks, is_in) ? Author::framework : Author::user;
}

}  // namespace

std::vector<RawFrame> users_frames(std::vector<RawFrame> frames) {
  if (frames.empty()) return frames;
  auto const nearest = author_of(std::ranges::max(frames, {}, author_of));
  std::erase_if(frames, [&](RawFrame const& frame) { return author_of(frame) != nearest; });
  frames.resize(std::min(frames.size(), most_python_frames));
  return frames;
}

}  // namespace ferry::trace
