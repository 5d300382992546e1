#include "suites/burn_in/loads.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "suites/burn_in/pattern.hpp"
#include "suites/multiply_adds.hpp"
#include "suites/shapes.hpp"

namespace ferry::suites {
namespace {

/// The wrong byte was seen by the device's own check, and is gone when the host looks.
constexpr char const* passing_fault = "wrong data: the device's check failed, and a second look found every byte right";

/// For a discrete GPU, and else for a device that shares the host's memory. It leaves room for other buffers.
std::uint64_t size_for(DeviceInfo const& device, std::uint64_t discrete, std::uint64_t shared) {
  auto size = device.kind == DeviceKind::gpu ? discrete : shared;
  if (device.memory_bytes) size = std::min(size, *device.memory_bytes / 32);
  if (device.max_allocation_bytes) size = std::min(size, *device.max_allocation_bytes);
  return std::bit_floor(std::max(size, 64 * KiB));
}

/// Data goes from the device to the host and back, and is checked where it arrives last.
class LinkBurner final : public Burner {
 public:
  explicit LinkBurner(Device& device)
      : Burner(device),
        size_(size_for(device.info(), 256 * MiB, 2 * MiB)),
        pattern_(device, queue()),
        source_(device.allocate(MemoryKind::device, size_)),
        host_(device.allocate(MemoryKind::pinned, size_)),
        target_(device.allocate(MemoryKind::device, size_)) {}

  double burn(std::uint64_t round) override {
    pattern_.write(source_.view(), round);
    queue().copy(source_.view(), host_.view());
    queue().copy(host_.view(), target_.view());
    pattern_.expect(target_.view(), round);
    if (!pattern_.all_were_right()) throw WrongData(locate_fault(round));
    // In case the device errs alike in writing and in checking.
    auto const sample = RoundPattern::first_wrong_byte(std::span(host_.view().data(), 4 * KiB), round);
    if (sample) throw WrongData(locate_fault(round));
    return 2 * static_cast<double>(size_);
  }

 private:
  std::string locate_fault(std::uint64_t round) {
    if (auto const at = pattern_.first_wrong_byte(source_.view(), round)) return "wrong data in the device at " + *at;
    if (auto const at = RoundPattern::first_wrong_byte(std::span(host_.view().data(), size_), round)) {
      return "wrong data after a download at " + *at;
    }
    if (auto const at = pattern_.first_wrong_byte(target_.view(), round)) return "wrong data after an upload at " + *at;
    return passing_fault;
  }

  std::uint64_t size_;
  RoundPattern pattern_;
  Buffer source_;
  Buffer host_;
  Buffer target_;
};

/// Goes round three quarters of a GPU's memory. Each block is checked at once, and again when its turn comes back.
class MemoryBurner final : public Burner {
 public:
  explicit MemoryBurner(Device& device) : Burner(device), pattern_(device, queue()) {
    auto const& facts = device.info();
    auto const size = size_for(facts, GiB, 16 * MiB);
    auto const wanted = facts.kind == DeviceKind::gpu ? facts.memory_bytes.value_or(0) / 4 * 3 / size : 4;
    try {
      while (blocks_.size() < std::max<std::uint64_t>(wanted, 1)) {
        blocks_.push_back(device.allocate(MemoryKind::device, size));
      }
    } catch (OutOfMemory const&) {
      if (blocks_.size() < 2) throw;
      blocks_.pop_back();  // the driver needs some too
    }
  }

  double burn(std::uint64_t /*round*/) override {
    auto const count = std::min(blocks_in_round, blocks_.size() - next_);
    auto const passes = sweep_ == 0 ? 2 : 3;
    if (sweep_ != 0) check(count, sweep_ - 1);
    for (auto place = next_; place < next_ + count; ++place) pattern_.write(block(place), content_of(place, sweep_));
    check(count, sweep_);

    next_ = (next_ + count) % blocks_.size();
    if (next_ == 0) ++sweep_;
    return static_cast<double>(count * block(0).size) * passes;
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override { return blocks_.size() * block(0).size; }

 private:
  /// Each answer of the device's waits behind the link's copies, so one is for many blocks.
  static constexpr std::size_t blocks_in_round = 16;

  [[nodiscard]] View block(std::size_t place) const { return blocks_[place].view(); }
  /// Blocks differ from each other too, or a fault of the address lines would go unseen.
  static std::uint64_t content_of(std::size_t place, std::uint64_t sweep) { return sweep + place; }

  void check(std::size_t count, std::uint64_t sweep) {
    for (auto place = next_; place < next_ + count; ++place) pattern_.expect(block(place), content_of(place, sweep));
    if (pattern_.all_were_right()) return;
    for (auto place = next_; place < next_ + count; ++place) {
      auto const at = pattern_.first_wrong_byte(block(place), content_of(place, sweep));
      if (at) throw WrongData(fmt::format("wrong data in block {} of the device's memory at {}", place, *at));
    }
    throw WrongData(passing_fault);
  }

  RoundPattern pattern_;
  std::vector<Buffer> blocks_;
  std::size_t next_ = 0;     ///< the block
  std::uint64_t sweep_ = 0;  ///< through all of them
};

class ArithmeticBurner final : public Burner {
 public:
  explicit ArithmeticBurner(Device& device)
      : Burner(device),
        work_(device, NumberType::fp32, 1),
        longest_(is_cpu(device) ? 4 : MultiplyAdds::most_rounds),
        launches_(device.info().kind == DeviceKind::gpu ? 8 : 1),
        given_(device.allocate(MemoryKind::device, work_.numbers().size)),
        sums_(device.allocate(MemoryKind::device, launches_ * work_.sum_bytes())),
        host_sums_(device.allocate(MemoryKind::pinned, sums_.view().size)) {
    queue().copy(work_.numbers(), given_.view());
    queue().finish();
  }

  double burn(std::uint64_t round) override {
    // The sums depend on the length, so those of the round before can't pass for this one's.
    auto const length = longest_ - round % 2;
    auto const size = work_.sum_bytes();
    for (std::uint64_t i = 0; i < launches_; ++i) {
      work_.launch(queue(), given_.view(), sums_.view().slice(i * size, size), length);
    }
    queue().copy(sums_.view(), host_sums_.view());
    queue().finish();
    for (std::uint64_t i = 0; i < launches_; ++i) work_.check({host_sums_.view().data() + i * size, size}, length);
    return static_cast<double>(launches_ * work_.operations(length));
  }

 private:
  MultiplyAdds work_;
  std::uint64_t longest_;
  std::uint64_t launches_;  ///< in a round
  Buffer given_;
  Buffer sums_;
  Buffer host_sums_;
};

}  // namespace

std::unique_ptr<Burner> make_burner(Device& device, Load load) {
  if (load == Load::link) return std::make_unique<LinkBurner>(device);
  if (load == Load::memory) return std::make_unique<MemoryBurner>(device);
  return std::make_unique<ArithmeticBurner>(device);
}

}  // namespace ferry::suites
