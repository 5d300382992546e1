#pragma once

#include <map>
#include <span>
#include <string_view>

#include <ferry/results.hpp>

#include "results/query.hpp"

// A fleet's report has thousands of devices, too many to search for each result. These point into the reports.

namespace ferry {

class DeviceIndex {
 public:
  explicit DeviceIndex(Report const& report) : DeviceIndex(std::span(&report, 1)) {}
  explicit DeviceIndex(std::span<Report const> runs);

  /// The first with that id, or null.
  [[nodiscard]] DeviceInfo const* find(std::string_view id) const;

 private:
  std::map<std::string_view, DeviceInfo const*> devices_;
};

class ResultsByDevice {
 public:
  explicit ResultsByDevice(Results const& results);
  explicit ResultsByDevice(std::span<Report const> runs);

  /// In their original order.
  [[nodiscard]] Results const& of(std::string_view id) const;

 private:
  std::map<std::string_view, Results> results_;
};

}  // namespace ferry
