#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/verdict.hpp"

namespace ferry {

enum class Severity { info, warn, fail };
template <>
inline constexpr auto names<Severity> = std::to_array<std::string_view>({"info", "warn", "fail"});

struct Finding {
  std::string code;
  Severity severity;
  std::string message;
  std::string advice;
  std::string host{};
  std::string device{};
  double cost = 0;         ///< the share of speed that is lost, by which findings are ranked
  bool unsettled = false;  ///< something could not be judged

  bool operator==(Finding const&) const = default;
};

/// What the user says is right for these machines.
struct Expectations {
  std::optional<LinkSpeed> link{};
  std::optional<double> min_upload{};
  std::optional<double> min_download{};
  std::optional<std::uint64_t> devices{};
  std::vector<std::string> named_devices{};  ///< ids or parts of names; only these are judged
};

/// What is kept of a device once its results have been read.
struct Patient {
  struct Reading {
    double gb_per_s;
    std::uint64_t size;  ///< peers are compared at the same size; 0 where it makes no difference
  };

  std::string host{};
  std::string id{};
  std::string name{};
  std::optional<LinkSpeed> link{};  ///< that its rates are judged against
  /// Its best large "upload", "download" and "device copy".
  std::map<std::string, Reading> readings{};
  Verdict verdict = Verdict::pass;
};

struct Diagnosis {
  Verdict verdict = Verdict::unknown;
  std::vector<Finding> findings{};  ///< the worst first
  std::vector<Patient> devices{};
  std::size_t hosts = 0;
};

/// Judges reports one at a time, and keeps little of each, so that a fleet's needn't all be in memory.
class Doctor {
 public:
  explicit Doctor(Expectations expected = {}) : expected_(std::move(expected)) {}

  /// `source` names the host where the report doesn't.
  void add(Report const& report, std::string const& source = {});
  [[nodiscard]] Diagnosis diagnose() const;

  /// What all the reports of one host say of its devices.
  struct Host {
    std::vector<DeviceInfo> gpus{};  ///< each once, whichever backends see it
    std::vector<BusGpu> unseen{};
    bool has_patient = false;
    bool troubled = false;
  };

 private:
  Expectations expected_;
  std::vector<Finding> findings_;
  std::vector<Patient> patients_;
  std::map<std::string, Host> hosts_;
};

}  // namespace ferry
