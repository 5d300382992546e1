#pragma once

#include <span>

#include "common/ledger.hpp"
#include "report/trace/timeline.hpp"
#include "tools/ferry/watching/call_sites.hpp"

namespace ferry {

/// Reads what a program records, while it runs or afterwards.
class LedgerReader {
 public:
  explicit LedgerReader(trace::Ledger const& ledger) : ledger_(ledger) {}

  /// Adds the sites, and what is known of how well the program was watched.
  void fill(Trace& trace);
  /// `start` is when the program started.
  CopyTimeline timeline(Instant start);

 private:
  [[nodiscard]] std::span<trace::Ledger::Site const> sites() const;
  CallSite const& place_of(trace::TextId stack);
  CopySite copy_site(trace::Ledger::Site const& site);
  void add_sites(Trace& trace);
  void add_sightings(Trace& trace) const;

  trace::Ledger const& ledger_;
  Symbols symbols_;
  std::map<trace::TextId, CallSite> places_;
};

/// What to tell a user whose program reaches OpenCL past Ferry's layer.
inline constexpr char const* no_layers_advice =
    "Use a loader with layers, such as ocl-icd 2.3 or later; the CUDA Toolkit's libOpenCL.so.1 has none";

}  // namespace ferry
