#include "record/cuda/open_calls.hpp"

#include <cstdlib>

namespace ferry::trace {
namespace {

constexpr std::uint32_t site_bits = 0xFFFF;
constexpr std::uint32_t recorded = 1U << 16U;
constexpr std::uint32_t excused = 1U << 17U;
constexpr std::uint32_t waited = 1U << 18U;

bool is_awaited(std::uint32_t state) { return (state & (recorded | excused)) == 0; }

}  // namespace

// calloc leaves the pages untouched, which a short program never needs.
OpenCalls::OpenCalls(Ledger& ledger)
    : ledger_(ledger), calls_(static_cast<Call*>(std::calloc(remembered_calls, sizeof(Call))), std::free) {
  if (!calls_) throw std::bad_alloc();
}

OpenCalls::Call* OpenCalls::find(std::uint32_t call) {
  auto& entry = calls_.get()[call % remembered_calls];
  return call != 0 && entry.id == call ? &entry : nullptr;
}

void OpenCalls::begin(std::uint32_t call, TextId stack, std::uint64_t offset) {
  // One call to the runtime may make several to the driver, which all have its id.
  if (find(call) != nullptr) return;
  auto& entry = calls_.get()[call % remembered_calls];
  entry.state = 0;
  entry.stack = stack;
  entry.offset = static_cast<std::uint8_t>(offset);
  entry.id = call;
  ++ledger_.awaited;
}

void OpenCalls::excuse(std::uint32_t call) {
  auto* const entry = find(call);
  if (entry != nullptr && is_awaited(entry->state.fetch_or(excused))) --ledger_.awaited;
}

void OpenCalls::note_wait(std::uint32_t call) {
  auto* const entry = find(call);
  if (entry == nullptr) return;
  auto const before = entry->state.fetch_or(waited);
  if ((before & (recorded | waited)) == recorded) ledger_.count_wait(static_cast<SiteId>(before & site_bits));
}

void OpenCalls::take(CopyRecord record) {
  auto* const entry = find(record.call);
  if (entry != nullptr) record.key.stack = entry->stack;
  auto const copy = ledger_.count(record.key, record.bytes, entry != nullptr ? entry->offset.load() : 0);
  if (record.duration > Instant{}) ledger_.time(copy, record.start, record.duration);

  if (entry == nullptr || (entry->state & recorded) != 0) return;
  auto const before = entry->state.fetch_or(recorded | copy.site);
  if (is_awaited(before)) --ledger_.awaited;
  if ((before & (recorded | waited)) == waited) ledger_.count_wait(copy.site);
}

}  // namespace ferry::trace
