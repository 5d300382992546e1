#include <algorithm>

#include "base/clock.hpp"
#include "base/random_seed.hpp"
#include "results/burn_in.hpp"
#include "suites/burn_in/loads.hpp"
#include "suites/sweeps/held_memory.hpp"

namespace ferry::suites {
namespace {

/// Takes all the memory through every kind of pattern, in cycles. After the first cycle, a part is left alone until the
/// end, to show whether it keeps its bits. Halfway, they are checked and inverted.
class MemoryBurner final : public Burner {
 public:
  MemoryBurner(Device& device, Seconds duration, bool beside_others, Heartbeat& heartbeat)
      : Burner(device), duration_(duration), memory_(device, queue(), beside_others, heartbeat) {}

  double burn(std::uint64_t round) override {
    // Round 0 is a trial before the burn-in starts.
    if (round <= 1) start_ = steady_now();
    if (halfway_ && steady_now() >= *halfway_) invert_resting();

    auto const& pass = passes_[pass_];
    auto const count = std::min(blocks_in_round, memory_.blocks() - resting_ - done_);
    auto const first = pass.way == Way::up ? resting_ + done_ : memory_.blocks() - done_ - count;
    auto const traffic = memory_.take_through(pass, first, first + count);
    done_ += count;
    if (resting_ + done_ == memory_.blocks()) begin_next_pass();
    return static_cast<double>(traffic);
  }

  void finish() override {
    if (resting_ != 0 && !halfway_) retention_ = std::min<Seconds>(first_rest_, steady_now() - resting_since_);
    memory_.take_through({}, 0, memory_.blocks());
  }

  void describe(BurnIn& record) const override {
    auto const covered = memory_.coverage();
    record.memory_bytes = covered.bytes;
    record.memory_bounded_by = covered.bounded_by;
    if (!covered.doubt.empty()) add_doubt(record, "in memory, " + covered.doubt);
    record.pattern_cycles = cycles_;
    record.retention = retention_;
  }

 private:
  /// Each answer of the device's waits behind the link's copies, so one is for many blocks.
  static constexpr std::size_t blocks_in_round = 8;

  void begin_next_pass() {
    done_ = 0;
    if (++pass_ < passes_.size()) return;
    pass_ = 0;
    passes_ = thorough_passes(seed_, ++cycles_);
    if (cycles_ > 1 || memory_.blocks() < 2) return;
    resting_ = std::max<std::size_t>(memory_.blocks() / 16, 1);
    resting_since_ = steady_now();
    halfway_ = (resting_since_ + start_ + duration_) / 2;
  }

  void invert_resting() {
    first_rest_ = steady_now() - resting_since_;
    memory_.take_through({memory_.pattern_in(0).inverted()}, 0, resting_);
    resting_since_ = steady_now();
    halfway_.reset();
  }

  Seconds duration_;
  Seconds start_{};
  std::uint64_t seed_ = random_seed();
  HeldMemory memory_;

  std::uint64_t cycles_ = 0;
  std::vector<Pass> passes_ = thorough_passes(seed_, 0);
  std::size_t pass_ = 0;
  std::size_t done_ = 0;  ///< blocks, in this pass

  std::size_t resting_ = 0;  ///< the first blocks
  Seconds resting_since_{};
  std::optional<Seconds> halfway_;  ///< until it has come
  Seconds first_rest_{};
  Seconds retention_{};
};

}  // namespace

std::unique_ptr<Burner> make_memory_burner(Device& device, Seconds duration, bool beside_others, Heartbeat& heartbeat) {
  return std::make_unique<MemoryBurner>(device, duration, beside_others, heartbeat);
}

}  // namespace ferry::suites
