#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/random_seed.hpp"
#include "suites/burn_in/loads.hpp"
#include "suites/sweeps/sweeper.hpp"

namespace ferry::suites {
namespace {

std::uint64_t link_load_size(DeviceInfo const& device) {
  auto size = device.kind == DeviceKind::gpu ? 256 * MiB : 2 * MiB;
  // The memory's load gets what these buffers leave.
  if (device.memory_bytes) size = std::min(size, *device.memory_bytes / 128);
  if (device.max_allocation_bytes) size = std::min(size, *device.max_allocation_bytes);
  return std::bit_floor(std::max(size, 64 * KiB));
}

class LinkBurner final : public Burner {
 public:
  explicit LinkBurner(Device& device)
      : Burner(device),
        size_(link_load_size(device.info())),
        sweeper_(device, queue(), size_),
        source_(device.allocate(MemoryKind::device, size_)),
        host_(device.allocate(MemoryKind::pinned, size_)),
        target_(device.allocate(MemoryKind::device, size_)) {}

  double burn(std::uint64_t round) override {
    // Every byte differs from that of the 255 rounds before, so one that a copy leaves out is never right by chance.
    Pattern const pattern{Pattern::Kind::by_address, seed_, round * 0x9D % 256 * 0x0101'0101'0101'0101U};
    sweeper_.sweep({source_.view()}, {}, pattern);
    queue().copy(source_.view(), host_.view());
    queue().copy(host_.view(), target_.view());
    sweeper_.sweep({target_.view()}, pattern, {});
    auto fault = sweeper_.await();
    // In case the device errs alike in writing and in checking.
    if (!fault) fault = first_wrong_word(on_host().first(4 * KiB), pattern);
    if (fault) throw WrongData(trace_back(*fault));
    return 2 * static_cast<double>(size_);
  }

 private:
  [[nodiscard]] std::span<std::byte const> on_host() const { return {host_.view().data(), size_}; }

  /// Where on its way the data was first wrong.
  std::string trace_back(WrongWord const& at_the_end) {
    auto const describe = [&](char const* where, WrongWord const& fault) {
      return fmt::format("wrong data {} at byte {} of {}", where, fault.address(), size_);
    };
    sweeper_.sweep({source_.view()}, at_the_end.pattern, {});
    if (auto const fault = sweeper_.await()) return describe("in the device", *fault);
    if (auto const fault = first_wrong_word(on_host(), at_the_end.pattern)) return describe("after a download", *fault);
    return describe("after an upload", at_the_end);
  }

  std::uint64_t size_;
  std::uint64_t seed_ = random_seed();
  Sweeper sweeper_;
  Buffer source_;
  Buffer host_;
  Buffer target_;
};

}  // namespace

std::unique_ptr<Burner> make_link_burner(Device& device) { return std::make_unique<LinkBurner>(device); }

}  // namespace ferry::suites
