#pragma once

#include "common/ledger.hpp"
#include "inside/opencl/regions.hpp"

// The recording layer. It is put in place only where there is a ledger.

namespace ferry::trace {

// Each sets the calls of its file.
void stand_in_for_queues(cl_icd_dispatch& calls);
void stand_in_for_waits(cl_icd_dispatch& calls);
void stand_in_for_copies(cl_icd_dispatch& calls);
void stand_in_for_memory(cl_icd_dispatch& calls);

TextId device_text(cl_device_id device);
TextId device_of(cl_command_queue queue);

/// Pinned, pageable, or for shared virtual memory, device.
CopyMemory memory_at(void const* address);
/// Zero if it is no image.
std::uint64_t bytes_in_image(cl_mem image, size_t const* region);

}  // namespace ferry::trace
