#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include <ferry/device.hpp>

namespace ferry::check {

/// Answers `same_hardware` for many devices at once, without a search.
class HardwareSet {
 public:
  void add(DeviceInfo const& device);

  /// Of devices from one report.
  [[nodiscard]] bool has(DeviceInfo const& device) const;
  /// Of devices from several reports of one host, where each rank may call its own device cuda:0.
  [[nodiscard]] bool has_under_any_id(DeviceInfo const& device) const;

 private:
  struct Seen {
    std::set<std::string> ids{};
    std::set<std::string> uuids{};
    std::set<std::string> addresses{};
    std::set<std::pair<std::string, std::string>> addresses_with_uuids{};
  };

  [[nodiscard]] bool has_in_another_backend(DeviceInfo const& device) const;

  std::map<std::string, Seen> by_backend_;
};

}  // namespace ferry::check
