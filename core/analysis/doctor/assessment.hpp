#pragma once

#include <array>
#include <map>
#include <span>

#include <ferry/diagnosis.hpp>

#include "analysis/names.hpp"

namespace ferry::check {

using Findings = std::vector<Finding>;

/// For something that could not be judged, and so stands in the way of a pass.
Finding not_judged(FindingCode code, std::string message, std::string advice);
Verdict verdict_of(Finding const& finding);

/// What the checks have made of one device, over all its runs.
class Assessment {
 public:
  /// The check had its evidence. It stays violated if it ever was.
  void hold(HealthCheck check);
  /// The same, with a finding. One that is more than information violates the check.
  void report(HealthCheck check, Finding finding);
  /// A finding that settles no check.
  void advise(Finding finding);
  /// Why a check could not be judged. It is forgotten if another run has the evidence.
  void lack(HealthCheck check, Finding why);
  void forget(bool (*unwanted)(Finding const&));

  [[nodiscard]] CheckOutcome outcome(HealthCheck check) const;
  [[nodiscard]] Findings const& findings() const { return findings_; }
  /// Those that were added after the first `count`, so that their advice can be improved.
  [[nodiscard]] std::span<Finding> findings_after(std::size_t count) { return std::span(findings_).subspan(count); }
  /// Why checks are still not judged.
  [[nodiscard]] Findings gaps() const;

 private:
  void raise(HealthCheck check, CheckOutcome outcome);

  std::array<CheckOutcome, names<HealthCheck>.size()> outcomes_{};
  Findings findings_;
  std::map<HealthCheck, Finding> gaps_;
};

}  // namespace ferry::check
