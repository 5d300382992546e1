#include "transfer/copy_list.hpp"

#include "base/arithmetic.hpp"

namespace ferry {

void CopyList::add(View source, View target) {
  if (source.size == 0) return;
  // The link is at its best from a packet's boundary, and a kernel from a word's.
  auto const start = round_up(size_, source.size >= 4096 ? 256 : 16);
  pairs_.push_back({source, target});
  starts_.push_back(start);
  size_ = start + source.size;
}

MemoryKind CopyList::host_kind() const {
  return is_download() ? pairs_.front().target.kind : pairs_.front().source.kind;
}

CopyList CopyList::slice(std::uint64_t position, std::uint64_t size) const {
  CopyList list(file_);
  for_each_in(position, size, [&](ViewPair const& part, std::uint64_t) { list.add(part.source, part.target); });
  return list;
}

}  // namespace ferry
