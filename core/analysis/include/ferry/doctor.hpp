#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ferry/diagnosis.hpp>

namespace ferry {

/// What the user says is right for these machines.
struct Expectations {
  std::optional<LinkSpeed> link{};
  std::optional<double> min_upload{};  ///< in GB/s
  std::optional<double> min_download{};
  std::optional<std::uint64_t> devices{};  ///< the GPUs of each host
  std::vector<std::string> selectors{};    ///< as `--device` reads them; only these devices are judged
  std::optional<std::uint64_t> hosts{};    ///< how many should have answered
  std::vector<std::string> host_names{};   ///< or which
  bool warnings_fail = false;              ///< a host with a warning is a bad one

  /// Whether it says which hosts must answer.
  [[nodiscard]] bool signs_off() const { return hosts || !host_names.empty(); }
};

/// Judges reports one at a time, and keeps little of each, so that a fleet's needn't all be in memory.
class Doctor {
 public:
  explicit Doctor(Expectations expected = {});
  Doctor(Doctor const&) = delete;
  Doctor& operator=(Doctor const&) = delete;
  ~Doctor();

  /// `source` names the host where the report doesn't.
  void add(Report const& report, std::string const& source = {});
  /// Throws NoDevice for a selector that matches no device of any report.
  [[nodiscard]] Diagnosis diagnose() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The same for one report.
Diagnosis diagnose(Report const& report, Expectations const& expected = {});

/// What can be said of any results, without a verdict: they need not be those that the doctor would have measured.
std::vector<Finding> findings_in(Report const& report);

}  // namespace ferry
