#pragma once

#include <string_view>

namespace ferry {

/// Of a comparison or a diagnosis, from the best to the worst.
enum class Verdict { pass, inconclusive, warn, unknown, fail };

enum class Severity { info, warn, fail };

/// What the doctor or a trace can find, as docs/methods.md and docs/trace.md describe.
enum class FindingCode {
  case_failed,
  no_response,
  device_missing,
  link_width,
  link_generation,
  below_ceiling,
  above_ceiling,
  below_minimum,
  outlier,
  noisy,
  busy,
  throttled,
  far_numa,
  no_overlap,
  shared_link,
  pageable,
  misaligned,
  small_transfer,
  link_unknown,
  not_measured,
  no_gpu,
  slow_copy,
  slow_memory,
  slow_arithmetic,
  slow_peer,
  slow_duplex,
  link_made_up,
  link_errors,
  memory_errors,
  peer_through_host,
  stall,
  decline,
  cut_short,
  host_missing,
  stale_result,
  unlike_peers,
  lowered,
  repeated_pinning,
  wait_after_copy,
  minor_copies,
  low_clock,
  low_power_limit,
  missing_unit,
  slow_unit,
  xid,
  partly_tested,
};

/// As reports spell them: "pass", "warn", "below-ceiling".
std::string_view to_string(Verdict verdict);
std::string_view to_string(Severity severity);
std::string_view to_string(FindingCode code);

}  // namespace ferry
