#include "listed_drivers.hpp"

#include <algorithm>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "base/settings.hpp"
#include "base/strings.hpp"

namespace ferry::opencl {
namespace {

namespace fs = std::filesystem;

/// As a loader takes it, with any stray characters.
std::string library_in(fs::path const& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

/// `place` is a folder of .icd files. For ocl-icd it can also be one such file, or a library.
std::vector<std::string> libraries_at(fs::path const& place, fs::path const& usual_folder) {
  std::error_code unread;
  if (!fs::is_directory(place, unread)) {
    bool const is_usual = !place.has_parent_path() && fs::exists(usual_folder / place, unread);
    if (place.extension() == ".icd") return {library_in(is_usual ? usual_folder / place : place)};
    if (place.filename().string().find(".so") != std::string::npos) return {place};
  }

  std::vector<std::string> libraries;
  for (auto const& entry : fs::directory_iterator(place, unread)) {
    if (entry.path().extension() == ".icd") libraries.push_back(library_in(entry));
  }
  std::ranges::sort(libraries);
  return libraries;
}

}  // namespace

ListedDrivers ListedDrivers::find() {
  auto usual_folder = environment_variable("OPENCL_VENDOR_PATH");
  if (usual_folder.empty()) usual_folder = "/etc/OpenCL/vendors";
  auto const chosen = environment_variable("OCL_ICD_VENDORS");

  ListedDrivers listed{.place = chosen.empty() ? usual_folder : chosen + " (OCL_ICD_VENDORS)",
                       .libraries = libraries_at(chosen.empty() ? usual_folder : chosen, usual_folder)};
  for (auto const& library : split(environment_variable("OCL_ICD_FILENAMES"), ':')) listed.libraries.push_back(library);
  std::erase(listed.libraries, "");
  return listed;
}

std::vector<std::string> ListedDrivers::failures() const {
  std::vector<std::string> reasons;
  for (auto const& library : libraries) {
    // It stays open, since drivers are not made to be unloaded.
    if (dlopen(library.c_str(), RTLD_LAZY) != nullptr) continue;
    std::string const error = dlerror();
    auto reason = printable(fmt::format("the driver {} can't be loaded: {}", library, error));
    if (error.find("GLIBCXX_") != std::string::npos || error.find("CXXABI_") != std::string::npos) {
      reason += "; name the libstdc++.so.6 that came with it in LD_PRELOAD";
    }
    if (trim(library) != library || library.starts_with("\xEF\xBB\xBF")) {
      reason += "; remove the space, carriage return or byte-order mark beside its name in the .icd file";
    }
    reasons.push_back(reason);
  }
  return reasons;
}

}  // namespace ferry::opencl
