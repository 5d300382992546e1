#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <ferry/burn_in.hpp>
#include <ferry/device.hpp>
#include <ferry/self_test.hpp>

namespace ferry {

enum class Clock { host, device };
enum class Status { ok, skipped, failed };

std::string_view to_string(Clock clock);
std::string_view to_string(Status status);

using AxisValue = std::variant<std::uint64_t, std::string>;
/// In the order in which the case declares them.
using Axes = std::vector<std::pair<std::string, AxisValue>>;

/// For each case by name, the axes that have one default value.
using AxisDefaults = std::map<std::string, Axes>;

/// Null if there is no such axis.
AxisValue const* find_axis(Axes const& axes, std::string_view name);

template <typename T>
struct Interval {
  T low{};
  T high{};

  bool operator==(Interval const&) const = default;
};

/// The distribution of one operation's time.
struct Times {
  Nanoseconds min{}, p25{}, p50{}, p75{}, p90{}, p99{}, p99_9{}, max{}, mean{};
  /// 95% confidence for `p50`; absent with too few repetitions.
  std::optional<Interval<Nanoseconds>> interval{};

  bool operator==(Times const&) const = default;
};

/// One lane of several that ran together.
struct Part {
  std::string name{};
  std::string device{};
  double gb_per_s = 0;
  std::optional<double> alone_gb_per_s{};  ///< with the other lanes idle

  bool operator==(Part const&) const = default;
};

/// What a result of `--against` has. A turn's time is the median of its samples.
struct TurnTimes {
  std::string id{};  ///< the same in the other side's result
  /// For each pair of processes, this side's turns. Each two make a round with the other side's two.
  std::vector<std::vector<Nanoseconds>> times{};

  bool operator==(TurnTimes const&) const = default;
};

/// A small, fixed piece of work that is no case's, and so takes longer only on a slower machine.
enum class YardstickPart { call, cores, host_copy, link, device_copy };
/// The time of each part that could be measured.
using Yardstick = std::map<YardstickPart, Nanoseconds>;

/// One case at one point of its axes. Only a result that is `ok` has figures.
struct Result {
  std::string name{};  ///< of the case
  std::string device{};
  std::string peer{};
  Axes axes{};
  Clock clock = Clock::host;
  Status status = Status::ok;
  std::string reason{};

  bool verified = false;
  std::optional<std::uint64_t> bytes{};  ///< absent for a latency, and for pure arithmetic
  std::uint64_t samples = 0;
  std::optional<Times> time{};
  std::vector<Nanoseconds> repetitions{};  ///< the median of each
  std::vector<Nanoseconds> raw_samples{};  ///< kept only on request
  std::vector<Part> parts{};
  std::map<std::string, double> metrics{};
  std::vector<std::string> warnings{};

  bool imported = false;                    ///< from another tool's output
  std::optional<double> stated_gb_per_s{};  ///< where that tool gave a rate without a size, and so no time

  std::optional<std::uint64_t> operations{};  ///< of arithmetic; a multiply-add is two
  /// On the device's clock: the time is the commands' own. Otherwise it lies between two markers, and includes them.
  bool by_commands = false;
  /// On the device's clock: each repetition's median by the host's clock, from the same samples.
  std::vector<Nanoseconds> host_repetitions{};
  std::optional<TurnTimes> turns{};
  Yardstick yardstick{};  ///< as it was between the repetitions

  /// `bytes` over the median time, in decimal GB/s.
  [[nodiscard]] std::optional<double> gb_per_s() const;
  /// `operations` over the median time, in billions a second.
  [[nodiscard]] std::optional<double> gop_per_s() const;

  bool operator==(Result const&) const = default;
};

/// A GPU on the PCI bus.
struct BusGpu {
  std::string pci{};
  std::string vendor{};

  bool operator==(BusGpu const&) const = default;
};

/// Why a whole run gave less than it should.
struct Trouble {
  std::string code{};  ///< as the doctor's findings have it
  std::string message{};

  bool operator==(Trouble const&) const = default;
};

/// What the doctor was told to expect of the machine. It holds when the file is judged again.
struct Requirements {
  std::optional<LinkSpeed> link{};
  std::optional<double> min_upload{};  ///< in GB/s
  std::optional<double> min_download{};
  std::optional<std::uint64_t> devices{};

  bool operator==(Requirements const&) const = default;
};

struct Context {
  std::string ferry_version{};
  std::string date{};
  std::string host{};
  std::string command{};
  std::optional<std::uint64_t> seed{};
  std::optional<std::uint64_t> cpus{};  ///< that the process could use
  bool survey = false;                  ///< the program chose the cases and their axes
  bool check_every = false;             ///< each sample followed a check, and so ran on cold caches
  bool share = false;                   ///< of one rank of `ferry-fleet`, which may see only some of its host's GPUs
  std::string imported_from{};          ///< "nvbandwidth v0.8"
  std::vector<std::string> named_devices{};  ///< the ids that `--device` asked for by id or name
  std::vector<BusGpu> unseen_gpus{};         ///< that no backend sees; only the doctor looks
  std::optional<Trouble> trouble{};
  std::vector<std::string> notes{};
  std::map<std::string, std::string> labels{};  ///< the user's, from `--label`
  std::string job{};                            ///< the same in all the files of one run of `ferry-fleet`
  Requirements required{};
  std::optional<double> threshold{};  ///< of `--against`, by which the file is judged again

  bool operator==(Context const&) const = default;
};

/// What went on while Ferry left a device alone. What could not be read is empty.
struct Background {
  std::optional<double> cpu_share{};      ///< of one CPU, that a thread of Ferry's got when it asked for all
  std::optional<double> busy_cpus{};      ///< that other processes kept busy, in the whole machine
  std::optional<double> link_gb_per_s{};  ///< others' traffic, in both directions together
  std::optional<double> compute_share{};  ///< of the time, in which others' kernels ran

  bool operator==(Background const&) const = default;
};

/// What the doctor measured to find out why a device's figure is low. No verdict rests on its rates.
struct Investigation {
  std::string device{};
  Background background{};
  std::vector<Result> experiments{};

  bool operator==(Investigation const&) const = default;
};

/// One of the runs that `merge` has made a report of, by which the doctor judges it as it would its own file.
struct MergedRun {
  std::string file{};
  std::optional<Seconds> file_time{};  ///< since 1970, for a run that has no date
  std::string label{};                 ///< that stands before its devices' ids, and a slash
  std::string given_host{};            ///< to those of its devices that named none
  bool complete = false;
  Context context{};
  std::vector<std::string> devices{};  ///< their ids in the merged report
  std::vector<Freeze> freezes{};       ///< that struck between two cases

  bool operator==(MergedRun const&) const = default;
};

/// What a result file holds.
struct Report {
  bool complete = false;
  Context context{};
  std::vector<DeviceInfo> devices{};
  std::vector<Result> results{};
  std::vector<Investigation> investigations{};
  std::vector<BurnIn> burn_ins{};
  std::vector<Report> against{};  ///< after `--against`, the one of the other side
  std::vector<SelfTest> self_tests{};
  std::vector<Freeze> freezes{};
  std::vector<MergedRun> merged{};

  bool operator==(Report const&) const = default;
};

/// Reads a result file of Ferry's, or another tool's output (docs/formats.md). Throws UsageError, which names the file,
/// the place and the cause.
Report read_report(std::string const& path);

}  // namespace ferry
