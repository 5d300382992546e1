#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>

#include <ferry/buffer.hpp>

namespace ferry::python {

/// Keeps the memory of results that have ended for the next ones, since getting new memory takes about as long as a
/// copy into it. The GIL guards it, so a `fork` never finds it half changed.
class Recycler : public std::enable_shared_from_this<Recycler> {
 public:
  struct Memory {
    Buffer buffer;
    bool shared = false;  ///< another library has had it, whose work on it may still be queued
  };

  /// Memory on loan. Its end needs the GIL.
  class Block {
   public:
    Block(Memory memory, std::shared_ptr<Recycler> home) : memory(std::move(memory)), home_(std::move(home)) {}
    Block(Block&&) = default;
    ~Block();

    Memory memory;

   private:
    std::shared_ptr<Recycler> home_;
  };

  /// Both functions are called without the GIL.
  struct Source {
    std::function<Buffer(std::uint64_t size)> allocate;
    /// Waits for other libraries' work, before shared memory is used again.
    std::function<void()> wait_for_others = [] {};
  };

  /// It keeps a part of `total_bytes`, which is all that the source has.
  Recycler(Source source, std::uint64_t total_bytes);

  /// At least `size` bytes. Unless it may wait, it passes over idle memory that is still shared.
  Block take(std::uint64_t size, bool may_wait = true);
  /// Waits for other libraries' work on the memory that is idle.
  void settle();
  /// Frees what is idle, and returns how many bytes that was.
  std::uint64_t trim();
  /// The most that it keeps.
  [[nodiscard]] std::uint64_t limit() const { return limit_; }

 private:
  Memory allocate(std::uint64_t size);
  std::list<Memory> take_shared();
  void wait_and_reuse(std::list<Memory> shared);
  void take_back(Memory memory);
  void keep_at_most(std::uint64_t bytes);

  Source source_;
  std::uint64_t limit_;
  std::list<Memory> idle_;  ///< the newest first
  std::uint64_t idle_bytes_ = 0;
};

/// Below this, the C library's allocator uses its memory again.
inline constexpr std::uint64_t recycled_from = 1U << 20U;

/// Of pageable memory. Pinned memory would save CPU time, but a forked child doesn't get its own copy of that.
Recycler& host_recycler();

}  // namespace ferry::python
