#pragma once

#include <ferry/self_test.hpp>

#include "measure/runner/heartbeat.hpp"
#include "memory_share.hpp"
#include "sweeper.hpp"

namespace ferry::suites {

/// Checks what the memory holds, and writes something else.
struct Pass {
  Pattern next{};  ///< nothing leaves it as it is
  Way way = Way::up;
  bool moves = false;  ///< first, the driver copies one half of each block to the other. It must hold `by_address`
};

/// Each bit at both values, in a pattern that goes by address.
std::vector<Pass> quick_passes(std::uint64_t seed);
/// Every kind of pattern. From one cycle to the next, the walking bits move on.
std::vector<Pass> thorough_passes(std::uint64_t seed, std::uint64_t cycle);

/// As much of a device's memory as a test may take, in blocks that know what they hold.
class HeldMemory {
 public:
  /// It takes less if the device refuses more. Throws Unsupported if that leaves nothing. Each block that
  /// is taken or freed is a heartbeat.
  HeldMemory(Device& device, Queue& queue, bool beside_others, Heartbeat& heartbeat);
  HeldMemory(HeldMemory const&) = delete;
  ~HeldMemory();

  /// All but its times.
  [[nodiscard]] MemoryTest coverage() const;
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  /// The largest are first.
  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }
  [[nodiscard]] Pattern const& pattern_in(std::size_t block) const { return blocks_.at(block).pattern; }

  /// Takes the blocks from `first` until `last` through the pass, and returns the bytes that were read and written.
  /// Throws WrongData.
  std::uint64_t take_through(Pass const& pass, std::size_t first, std::size_t last);
  /// The same with all blocks and each pass in turn, and heartbeats. Returns the GB/s.
  double take_all_through(std::vector<Pass> const& passes);
  /// In case the device errs alike in writing and in checking, the host looks at a little. Throws WrongData.
  void check_on_host();

 private:
  struct Block {
    Buffer buffer;
    Stretch stretch;
    Pattern pattern{};
  };

  void take_blocks(Device& device, std::uint64_t largest);
  std::uint64_t queue_pass(Pass const& pass, Block& block);
  void refuse(std::optional<WrongWord> const& fault) const;

  Queue& queue_;
  Heartbeat& heartbeat_;
  Sweeper sweeper_;
  MemoryShare share_;
  std::vector<Block> blocks_;
  std::uint64_t bytes_ = 0;
};

}  // namespace ferry::suites
