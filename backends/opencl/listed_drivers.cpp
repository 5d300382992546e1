#include "listed_drivers.hpp"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>

#include <fmt/format.h>

#include "base/pci.hpp"
#include "base/strings.hpp"

namespace ferry::opencl {
namespace {

namespace fs = std::filesystem;

std::string setting(char const* name) {
  auto const* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string library_in(fs::path const& file) { return std::string(trim(sysfs::read(file))); }

/// `place` is a folder of .icd files. For ocl-icd it can also be one such file, or a library.
std::vector<std::string> libraries_at(fs::path const& place, fs::path const& usual_folder) {
  if (place.extension() == ".icd") {
    bool const is_usual = !place.has_parent_path() && !library_in(usual_folder / place).empty();
    return {library_in(is_usual ? usual_folder / place : place)};
  }
  if (place.filename().string().find(".so") != std::string::npos) return {place};

  std::vector<std::string> libraries;
  std::error_code unread;
  for (auto const& entry : fs::directory_iterator(place, unread)) {
    if (entry.path().extension() == ".icd") libraries.push_back(library_in(entry));
  }
  std::ranges::sort(libraries);
  return libraries;
}

}  // namespace

ListedDrivers ListedDrivers::find() {
  auto usual_folder = setting("OPENCL_VENDOR_PATH");
  if (usual_folder.empty()) usual_folder = "/etc/OpenCL/vendors";
  auto const chosen = setting("OCL_ICD_VENDORS");

  ListedDrivers listed{.place = chosen.empty() ? usual_folder : chosen + " (OCL_ICD_VENDORS)",
                       .libraries = libraries_at(chosen.empty() ? usual_folder : chosen, usual_folder)};
  for (auto const& library : split(setting("OCL_ICD_FILENAMES"), ':')) listed.libraries.push_back(library);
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
    reasons.push_back(reason);
  }
  return reasons;
}

}  // namespace ferry::opencl
