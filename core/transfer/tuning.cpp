#include "transfer/tuning.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace ferry {

Tuning tuning_for(Device const& device, TransferOptions const& options) {
  constexpr unsigned most_threads = 12;  // more only crowd the memory
  Tuning tuning;
  tuning.threads = std::min(usable_cpus(), options.threads != 0 ? options.threads : most_threads);
  tuning.kernels_on_host = device.kernels_take_host_addresses();

  // One thread is what the driver stages with.
  if (tuning.threads == 1) tuning.staged_from = Tuning::never;

  if (device.info().kind != DeviceKind::gpu) {
    // With no link to hide, staging only adds a copy. Saving the cost of many calls still pays.
    tuning.staged_from = Tuning::never;
    tuning.split_from = Tuning::never;
    tuning.realign_from = Tuning::never;
    tuning.rows_from = Tuning::never;
    tuning.small_piece_bytes = 4 * KiB;
    tuning.pieces_from = 64;
  }
  return tuning;
}

}  // namespace ferry
