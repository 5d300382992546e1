#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ferry/results.hpp>
#include <ferry/verdict.hpp>

namespace ferry {

struct Finding {
  FindingCode code{};
  Severity severity{};
  std::string message{};
  std::string advice{};
  std::string host{};
  std::string device{};     ///< empty for a finding about the host
  double cost = 0;          ///< the share of speed that is lost, by which findings are ranked
  bool not_judged = false;  ///< it names something that could not be judged

  bool operator==(Finding const&) const = default;
};

/// The figures by which devices are held against each other.
enum class Figure { upload, download, device_copy };

std::string_view to_string(Figure figure);

struct JudgedDevice {
  struct Reading {
    double gb_per_s = 0;
    std::uint64_t size = 0;  ///< devices are compared at the same size; 0 where it makes no difference
    bool slow = false;       ///< well below the usual for its model
  };

  std::string host{};
  std::string id{};
  std::string name{};
  std::optional<LinkSpeed> link{};       ///< that its rates are judged against
  std::map<Figure, Reading> readings{};  ///< of its best large copies
  Verdict verdict = Verdict::pass;
};

struct Diagnosis {
  Verdict verdict = Verdict::unknown;
  std::vector<Finding> findings{};  ///< the worst first
  std::vector<JudgedDevice> devices{};
  std::size_t hosts = 0;
};

}  // namespace ferry
