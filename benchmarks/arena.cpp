#include "arena.hpp"

#include "base/arithmetic.hpp"
#include "measure/runner/contents.hpp"
#include "measure/runner/payload.hpp"

namespace ferry::bench {

Arena::Arena(Device& device, MemoryKind kind, std::uint64_t size) : buffer_(device.allocate(kind, size + page_size())) {
  Heartbeat heartbeat;
  Resources resources{heartbeat};
  write_pattern(resources, device, buffer_.view(), std::bind_front(generate_payload, size));
}

View Arena::next(std::uint64_t size, std::uint64_t offset) {
  if (position_ + offset + size > buffer_.view().size) position_ = 0;
  auto const view = buffer_.view().slice(position_ + offset, size);
  position_ = round_up(position_ + offset + size, page_size());
  return view;
}

}  // namespace ferry::bench
