#include <limits>

#include <fmt/format.h>

#include <ferry/buffer.hpp>
#include <ferry/error.hpp>

namespace ferry {
namespace {

std::uint64_t extent(Rect const& rect, std::uint64_t pitch) {
  if (rect.rows == 0 || rect.row_bytes == 0) return 0;
  if (pitch < rect.row_bytes) {
    throw UsageError(fmt::format("a pitch of {} is below the row's {} bytes", pitch, rect.row_bytes));
  }
  if (rect.rows - 1 > (std::numeric_limits<std::uint64_t>::max() - rect.row_bytes) / pitch) {
    throw UsageError(fmt::format("{} rows at a pitch of {} overflow 64 bits", rect.rows, pitch));
  }
  return (rect.rows - 1) * pitch + rect.row_bytes;
}

}  // namespace

void View::refuse_slice(std::uint64_t start, std::uint64_t length) const {
  throw UsageError(fmt::format("{} bytes at offset {} lie outside a view of {} bytes", length, start, size));
}

std::byte* View::data() const {
  if (!on_host()) throw UsageError("device memory has no host address");
  return static_cast<std::byte*>(handle) + offset;
}

View host_view(void const* data, std::uint64_t size, MemoryKind kind) {
  if (kind == MemoryKind::device) throw UsageError("a host view can't be of device memory");
  return {const_cast<void*>(data), 0, size, kind};
}

std::uint64_t Rect::source_extent() const { return extent(*this, source_pitch); }
std::uint64_t Rect::target_extent() const { return extent(*this, target_pitch); }

}  // namespace ferry
