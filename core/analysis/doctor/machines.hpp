#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "analysis/doctor/assessment.hpp"
#include "analysis/doctor/samples.hpp"
#include "device/selectors.hpp"
#include "results/dates.hpp"

/// What the doctor keeps of the reports that it has seen, and how it tells whose they are.
namespace ferry::check {

/// What should be the same on all nodes, beside the link.
struct Configuration {
  std::string backend{}, driver{}, vbios{};
  std::optional<std::uint64_t> memory_bytes{}, active_nvlinks{};
};

/// Where and when a machine's report was made.
struct Origin {
  std::string source{}, job{};
  std::string tool{};  ///< empty for Ferry's own
  std::optional<Moment> date{}, file_time{};
  Seconds burn_in{};  ///< that followed the date

  [[nodiscard]] std::optional<Moment> ended() const { return date ? *date + burn_in : file_time; }
};

/// One piece of hardware, whichever backends, ranks and runs show it.
struct KnownDevice {
  std::string id{}, backend{}, driver{}, name{}, uuid{}, pci{};
  bool counts = false;        ///< as a GPU. A CPU does only if the user named it, so that a dead node can't pass on it
  bool listed = false;        ///< in the diagnosis
  bool cut_short = false;     ///< a run of it ended early
  bool in_doubt = false;      ///< another process used it
  bool unchecked = false;     ///< a run of Ferry's timed its copies, and verified none of them
  bool replaces = false;      ///< an earlier card in its slot
  std::size_t last_run = 0;   ///< that showed it
  DeviceInfo last_listing{};  ///< its id, backend, driver and address in that run
  /// The fewest and the most GPUs of the runs that listed it among all that they could see.
  std::optional<Interval<std::size_t>> listed_among{};
  std::optional<LinkSpeed> link{};
  std::optional<double> ceiling_gb_per_s{};
  std::optional<Configuration> configuration{};  ///< only from Ferry's own results, which spell it alike
  std::vector<Suspect> suspects{};
  std::optional<JudgedDevice::BurnInOutline> burn_in{};
  Samples samples{};
  Assessment assessment{};
};

class Machine {
 public:
  Machine(std::string name, std::string first_source) : host(std::move(name)), source(std::move(first_source)) {}

  /// Adds the device unless it is known. `run` numbers the report that lists it, from 1.
  KnownDevice& recognise(DeviceInfo const& device, std::size_t run);
  [[nodiscard]] std::size_t gpu_count() const;

  std::string host;
  std::string source;     ///< of its first report
  bool nameless = false;  ///< `host` is only the path of its log
  std::vector<Origin> origins;
  std::deque<KnownDevice> devices;
  Findings findings;  ///< about no one device
  std::vector<BusGpu> unseen;
  std::optional<std::uint64_t> required_devices;  ///< the most that a run of it was told to expect
  bool cut_short = false;                         ///< a run of it failed, or ended early
  std::set<std::string> blind_runs;               ///< the sources of those that saw no GPU

 private:
  [[nodiscard]] KnownDevice* find(DeviceInfo const& device, std::size_t run);
  [[nodiscard]] KnownDevice* find_by_uuid(DeviceInfo const& device, std::size_t run);

  std::map<std::string, KnownDevice*> by_key_;                ///< by address and id
  std::map<std::string, std::vector<KnownDevice*>> by_uuid_;  ///< slices of a card may share one
};

/// Containers and cloud images give many machines one host name. Two that have different GPUs at one address differ.
class Machines {
 public:
  /// The machine of that name that has these devices, which may be a new one. `whole` says that it has no others.
  Machine& find(std::string const& host, DeviceList const& devices, bool whole, std::string const& source);

  /// Each under a name of its own: "localhost (a.json)" where several share a host name.
  [[nodiscard]] std::map<std::string, Machine const*> named() const;
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  /// Which of the machines have a GPU at one address.
  struct Slot {
    std::size_t first_free = 0;
    std::set<std::size_t> taken;  ///< beyond that
  };

  struct Namesakes {
    std::vector<std::unique_ptr<Machine>> machines;
    std::map<std::string, std::size_t> by_uuid;
    std::map<std::string, Slot> slots;
  };

  static std::size_t first_with_room(std::vector<Slot*> const& slots);

  std::map<std::string, Namesakes> by_host_;
  std::size_t size_ = 0;
};

}  // namespace ferry::check
