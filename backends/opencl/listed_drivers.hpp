#pragma once

#include <string>
#include <vector>

namespace ferry::opencl {

/// The drivers that an ICD loader is told to load. It passes over one that fails, and says nothing.
struct ListedDrivers {
  /// From the places that ocl-icd and the Khronos loader read.
  static ListedDrivers find();

  /// For each driver that can't be loaded, the dynamic linker's reason.
  [[nodiscard]] std::vector<std::string> failures() const;

  std::string place;
  std::vector<std::string> libraries{};
};

}  // namespace ferry::opencl
