#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ferry/figure_unit.hpp>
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
  bool is_tip = false;      ///< it is advice on programs, and the same on every healthy machine

  bool operator==(Finding const&) const = default;
};

/// What the doctor asks of each device. docs/methods.md has their findings.
enum class HealthCheck {
  data,
  link,
  upload,
  download,
  memory,
  arithmetic,
  peer_links,
  duplex,
  alignment,
  outlier,
  steadiness,
  conditions,
  errors,
  endurance,
  all_memory,
  every_unit,
};

/// A violated check has a finding that is a warning or a failure.
enum class CheckOutcome { not_judged, held, violated };

std::string_view to_string(HealthCheck check);
std::string_view to_string(CheckOutcome outcome);
/// What a check needs in order to be judged, in words.
std::string_view evidence_for(HealthCheck check);

/// What can make a figure low. docs/methods.md describes each.
enum class Cause {
  narrow_link,
  link_traffic,
  compute_units,
  starved_cpu,
  host_memory,
  copy_engine,
  small_pages,
  far_numa,
  unsteady,
  link_errors,
  packet_size,
  aspm,
  acs,
  iommu,
  small_bar,
  confidential,
  memory_errors,
  throttling,
};

enum class Standing {
  shown,
  guessed,  ///< it is there, and nothing shows that it lowers the figure
  ruled_out,
  not_examined,
};

std::string_view to_string(Cause cause);
std::string_view to_string(Standing standing);

struct Suspect {
  Cause cause{};
  Standing standing{};
  std::string evidence{};  ///< or why there is none
  std::string advice{};    ///< for one that is shown or guessed

  bool operator==(Suspect const&) const = default;
};

struct JudgedDevice {
  struct Checked {
    HealthCheck check{};
    CheckOutcome outcome{};
  };

  struct Reading {
    std::string_view figure{};  ///< its name, such as "upload" or "fp32", which lasts as long as the program
    FigureUnit unit{};
    double value = 0;
    std::optional<double> peak{};  ///< what the hardware could reach, where that is known
    bool slow = false;             ///< well below the usual for its model
    bool is_lower_bound = false;   ///< Ferry's kernel lacks the device's best instruction
  };

  struct BurnInOutline {
    Seconds planned{};
    Seconds elapsed{};
    std::optional<double> hottest_celsius{};
  };

  std::string host{};
  std::string id{};
  std::string name{};
  std::optional<LinkSpeed> link{};  ///< that its rates are judged against
  std::vector<Reading> readings{};  ///< of several runs, the worst
  Verdict verdict = Verdict::pass;
  std::vector<Checked> checks{};             ///< all of them, in the enum's order
  std::optional<double> ceiling_gb_per_s{};  ///< of that link, less the packets' headers where their size is known
  std::vector<Suspect> suspects{};           ///< only where a figure is low; those that are shown come first
  std::optional<BurnInOutline> burn_in{};    ///< of several, the longest

  /// Null if it has no such reading.
  [[nodiscard]] Reading const* find(std::string_view figure) const;
};

struct JudgedHost {
  std::string name{};     ///< as findings have it
  std::string address{};  ///< as a scheduler knows it: without what tells namesakes apart
  Verdict verdict = Verdict::pass;
  bool bad = false;                                             ///< it should get no work
  std::optional<std::chrono::sys_time<Seconds>> measured_at{};  ///< when its oldest result was made
};

struct Diagnosis {
  Verdict verdict = Verdict::unknown;
  std::vector<Finding> findings{};  ///< the worst first
  std::vector<JudgedDevice> devices{};
  std::size_t hosts = 0;
  std::vector<std::string> notes{};         ///< what the inputs held that was left out, or counted once
  std::vector<JudgedHost> nodes{};          ///< by name, with those that were expected and never answered
  std::vector<std::string_view> figures{};  ///< that any device has, in the order in which reports show them
  std::optional<std::chrono::sys_time<Seconds>> judged_at{};
};

}  // namespace ferry
