#pragma once

#include "analysis/doctor/checks.hpp"

/// Why a figure is low: each cause is held against an experiment or a reading.
namespace ferry::cause {

/// What is wrong with a device in one run.
struct Symptoms {
  bool below_ceiling = false;  ///< copies are slow even for the link as it trained
  bool memory = false;         ///< copies inside it are slow
};

struct Inquiry {
  check::Evidence const& evidence;
  Symptoms symptoms;
  std::optional<LinkSpeed> link;
  std::optional<check::Ceiling> ceiling;
  Direction direction;  ///< the one in question

  [[nodiscard]] HardwareReadings const& hardware() const { return evidence.device.hardware; }
  [[nodiscard]] bool in_virtual_machine() const {
    return evidence.device.link && evidence.device.link->virtual_machine.value_or(false);
  }
  /// The figure in question, in GB/s.
  [[nodiscard]] double rate() const {
    auto const* const copy = check::best_large_copy(evidence.measured, direction);
    return copy != nullptr ? check::rate_of(copy) : 0;
  }
  /// Below this, in GB/s, a copy warns. It is 0 where there is no ceiling.
  [[nodiscard]] double least_healthy_rate() const { return ceiling ? ceiling->gb_per_s * ceiling->limits.warn : 0; }
};

/// A Suspect without its cause.
struct Answer {
  Standing standing;
  std::string evidence;
  std::string advice{};
  std::optional<double> rate_without{};  ///< in GB/s: what copies would reach without a cause that is shown
};

inline Answer ruled_out(std::string evidence) { return {Standing::ruled_out, std::move(evidence)}; }
inline Answer not_examined(std::string why) { return {Standing::not_examined, std::move(why)}; }

// These need an investigation: other processes, ...
Answer link_traffic(Inquiry const& inquiry);
Answer compute_units(Inquiry const& inquiry);
Answer starved_cpu(Inquiry const& inquiry);
// ... and copies that differ in one thing.
Answer host_memory(Inquiry const& inquiry);
Answer copy_engine(Inquiry const& inquiry);
Answer small_pages(Inquiry const& inquiry);
Answer far_numa(Inquiry const& inquiry);
Answer unsteady(Inquiry const& inquiry);

// These need only readings.
Answer narrow_link(Inquiry const& inquiry);
Answer link_errors(Inquiry const& inquiry);
Answer packet_size(Inquiry const& inquiry);
Answer aspm(Inquiry const& inquiry);
Answer acs(Inquiry const& inquiry);
Answer iommu(Inquiry const& inquiry);
Answer small_bar(Inquiry const& inquiry);
Answer confidential(Inquiry const& inquiry);
Answer memory_errors(Inquiry const& inquiry);
Answer throttling(Inquiry const& inquiry);

/// The experiments of one case that have a time.
Results experiments(Inquiry const& inquiry, CaseMeaning meaning);
/// The large pinned copy by that method, from the NUMA node that the run used. Null if there is none.
Result const* copy_experiment(Inquiry const& inquiry, Direction direction, Method method);
/// For a case whose experiments are missing: why they were skipped.
Answer without_experiment(Inquiry const& inquiry, CaseMeaning meaning);

}  // namespace ferry::cause
