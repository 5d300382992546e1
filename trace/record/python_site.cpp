#include "record/python_site.hpp"

#include <algorithm>
#include <array>
#include <unistd.h>

#include "base/packages.hpp"

namespace ferry::trace {
namespace {

constexpr std::size_t most_python_frames = 6;

/// From the one that says least about where a copy comes from.
enum class Author { python, framework, package, user };

constexpr auto frameworks =
    std::to_array<std::string_view>({"torch", "cupy", "cupyx", "jax", "jaxlib", "numpy", "numba", "numba_cuda",
                                     "pyopencl", "pycuda", "tensorflow", "ferry"});

/// A package may be anywhere, as a checkout or by `pip --target`. A user's folder that only has its name is none.
bool is_in_package(std::string const& file, std::string_view name) {
  auto const folder = '/' + std::string(name) + '/';
  auto const start = file.rfind(folder);
  if (start == std::string::npos) return false;
  auto const marker = file.substr(0, start + folder.size()) + "__init__.py";
  return access(marker.c_str(), F_OK) == 0;
}

/// Nothing for the user's own code, and for Python's.
std::string package_with(RawFrame const& frame) {
  if (auto const installed = package_of(frame.file); !installed.empty()) return std::string(installed);
  auto const* const found =
      std::ranges::find_if(frameworks, [&](auto name) { return is_in_package(frame.file, name); });
  return std::string(found != frameworks.end() ? *found : "");
}

Author author_of(RawFrame const& frame) {
  constexpr auto nowhere = std::string_view::npos;
  std::string_view const file = frame.file;

  if (auto const package = package_with(frame); !package.empty())
    return std::ranges::count(frameworks, package) != 0 ? Author::framework : Author::package;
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
  return is_launcher ? Author::framework : Author::user;
}

/// A line that calls this can call Ferry in its place.
bool moves_a_module(RawFrame const& frame) {
  bool const is_a_move = frame.function == "to" || frame.function == "cuda" || frame.function == "cpu";
  return is_a_move && frame.file.ends_with("/torch/nn/modules/module.py");
}

}  // namespace

RawStack python_site(std::vector<RawFrame> frames) {
  RawStack site;
  if (frames.empty()) return site;
  auto const nearest = author_of(std::ranges::max(frames, {}, author_of));
  for (auto const& frame : frames) {
    if (auto const package = package_with(frame); !package.empty()) {
      // `prefetch` runs a loader that is not Ferry's.
      if (package != "ferry") site.library = moves_a_module(frame) ? "" : package;
      if (site.copier.empty()) site.copier = package;
    }
    if (author_of(frame) == nearest) break;
  }
  std::erase_if(frames, [&](RawFrame const& frame) { return author_of(frame) != nearest; });
  frames.resize(std::min(frames.size(), most_python_frames));
  site.frames = std::move(frames);
  return site;
}

}  // namespace ferry::trace
