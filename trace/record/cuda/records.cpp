#include "record/cuda/records.hpp"

#include <optional>

#include "inside/loaded.hpp"

namespace ferry::trace {
namespace {

/// Nothing for a copy within the host.
std::optional<CopyDirection> direction_of(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return std::nullopt;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return CopyDirection::upload;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return CopyDirection::download;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return CopyDirection::peer;
    default:
      return CopyDirection::device;
  }
}

CopyMemory memory_of(std::uint8_t source, std::uint8_t target) {
  auto const has = [&](CUpti_ActivityMemoryKind kind) { return source == kind || target == kind; };
  if (has(CUPTI_ACTIVITY_MEMORY_KIND_MANAGED) || has(CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC))
    return CopyMemory::managed;
  if (has(CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)) return CopyMemory::pageable;
  return has(CUPTI_ACTIVITY_MEMORY_KIND_PINNED) ? CopyMemory::pinned : CopyMemory::device;
}

}  // namespace

Records::Records(Ledger& ledger, OpenCalls& open, Cupti const& cupti) : ledger_(ledger), open_(open), cupti_(cupti) {}

void Records::learn_devices() {
  std::call_once(learnt_, [this] {
    std::uint64_t now = 0;
    cupti_.timestamp(&now);
    clock_offset_ = steady_now() - Instant(now);

    auto* const get_name = find_in_cuda_driver<decltype(cuDeviceGetName)>("cuDeviceGetName");
    std::array<char, 256> name{};
    for (std::size_t ordinal = 0; get_name != nullptr && ordinal < devices_.size(); ++ordinal) {
      if (get_name(name.data(), name.size() - 1, static_cast<CUdevice>(ordinal)) != CUDA_SUCCESS) break;
      devices_[ordinal] = ledger_.add_device("cuda", name.data());
    }
  });
}

template <typename Record>
void Records::take_copy(Record const& record) {
  auto const direction = direction_of(record.copyKind);
  if (!direction) return open_.excuse(record.correlationId);
  SiteKey const key{.device = devices_[record.deviceId % devices_.size()],
                    .direction = *direction,
                    .memory = memory_of(record.srcKind, record.dstKind)};
  bool const ended = record.start != 0 && record.end > record.start;
  open_.take({record.correlationId, key, record.bytes, Instant(record.start) + clock_offset_,
              Instant(ended ? record.end - record.start : 0)});
}

void Records::take(std::span<std::uint8_t> buffer) {
  // Later versions of these records only add fields at the end.
  for (CUpti_Activity* record = nullptr; cupti_.next_record(buffer.data(), buffer.size(), &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE) echoed_ = true;
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) take_copy(*reinterpret_cast<CUpti_ActivityMemcpy5*>(record));
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) take_copy(*reinterpret_cast<CUpti_ActivityMemcpyPtoP4*>(record));
  }
  // A dropped record may be a graph's, which no call awaits.
  std::size_t dropped = 0;
  if (cupti_.dropped_records(nullptr, 0, &dropped) == CUPTI_SUCCESS) ledger_.dropped += dropped;
}

bool Records::still_arrive() {
  echoed_ = false;
  cupti_.dump_records(CUPTI_ACTIVITY_KIND_DEVICE);
  cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  return echoed_;
}

}  // namespace ferry::trace
