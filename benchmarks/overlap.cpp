#include <thread>

#include <fmt/format.h>

#include "arena.hpp"
#include "base/quantity.hpp"
#include "comparison.hpp"

namespace ferry::bench {
namespace {

constexpr std::uint64_t steps = 50;
constexpr auto batch_bytes = 128 * MiB;

/// A loop that uploads a batch and computes on it, with two buffers on the device in turn.
class Loop {
 public:
  Loop(Comparison& rig, Arena& host) : rig_(rig), host_(host) {}

  void uploads() {
    for (std::uint64_t step = 0; step < steps; ++step) upload(step);
  }

  void computes() {
    for (std::uint64_t step = 0; step < steps; ++step) compute(step);
  }

  void on_one_queue() {
    for (std::uint64_t step = 0; step < steps; ++step) {
      upload(step);
      compute(step);
    }
  }

  void overlapped() {
    auto arriving = start_upload(0);
    for (std::uint64_t step = 0; step < steps; ++step) {
      auto const next = step + 1 < steps ? start_upload(step + 1) : PendingCopy();
      arriving.order_before(*rig_.queue);
      compute(step);
      arriving = next;
    }
  }

  /// Makes the computing as long as the uploads.
  void balance() {
    auto const time_of = [&](void (Loop::*work)()) {
      return time_calls(3, [&] {
        (this->*work)();
        rig_.queue->finish();
      });
    };
    auto const wanted = time_of(&Loop::uploads);
    for (int turn = 0; turn < 3; ++turn) {
      auto const scaled = static_cast<double>(intensity_) * wanted / time_of(&Loop::computes);
      intensity_ = std::max<std::uint64_t>(1, static_cast<std::uint64_t>(scaled));
    }
  }

 private:
  [[nodiscard]] View buffer(std::uint64_t step) const {
    return memory_.view().slice(step % 2 * batch_bytes, batch_bytes);
  }

  void upload(std::uint64_t step) { rig_.transfer.copy(*rig_.queue, host_.next(batch_bytes), buffer(step)); }

  PendingCopy start_upload(std::uint64_t step) {
    return rig_.transfer.copy_async(*rig_.queue, host_.next(batch_bytes), buffer(step));
  }

  void compute(std::uint64_t step) {
    auto const& kernel = rig_.device.kernel("compute_mixed");
    auto const threads = batch_bytes / sizeof(float) / (rig_.device.info().kind == DeviceKind::cpu ? 128 : 8);
    auto const result = memory_.view().slice(2 * batch_bytes, batch_bytes);
    rig_.queue->launch(kernel, kernel.grid_for(threads), {buffer(step), result, threads, intensity_, 2.0F, 0.5F});
  }

  Comparison& rig_;
  Arena& host_;
  Buffer memory_ = rig_.device.allocate(MemoryKind::device, 3 * batch_bytes);
  std::uint64_t intensity_ = 16;
};

void add_loop(Comparison& rig, Arena& host, std::string const& kind) {
  Loop loop(rig, host);
  loop.balance();
  rig.add(steps * batch_bytes,
          {fmt::format("{} steps of {}, {}, overlapped", steps, format_size(batch_bytes), kind),
           [&] { loop.overlapped(); }},
          {{"the uploads alone", [&] { loop.uploads(); }},
           {"the computing alone", [&] { loop.computes(); }},
           {"both on one queue", [&] { loop.on_one_queue(); }}});
}

void add_both_directions(Comparison& rig, Arena& host, Arena& remote, std::string const& kind) {
  constexpr auto size = 256 * MiB;
  auto const together = [&] {
    auto const upload = rig.transfer.copy_async(*rig.queue, host.next(size), remote.next(size));
    rig.transfer.copy_async(*rig.queue, remote.next(size), host.next(size)).wait();
    upload.wait();
  };
  auto const in_turn = [&] {
    rig.transfer.copy(*rig.queue, host.next(size), remote.next(size));
    rig.transfer.copy(*rig.queue, remote.next(size), host.next(size));
  };
  rig.add(2 * size, {"256 MiB up and down together, " + kind, together}, {{"one after the other", in_turn}});
}

/// Each call finds the Transfer's thread asleep.
void add_time_to_return(Comparison& rig, Arena& host, Arena& remote, std::string const& kind) {
  constexpr auto size = 16 * MiB;
  Figures times(201);
  for (auto& time : times) {
    PendingCopy pending;
    time = time_calls(1, [&] { pending = rig.transfer.copy_async(*rig.queue, host.next(size), remote.next(size)); });
    pending.wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  rig.table.rows.push_back({"the call returns, " + kind, typical_time(times), "", "", "", ""});
}

}  // namespace

doc::Table overlap(Setup const& setup) {
  Comparison rig(setup);
  Arena remote(rig.device, MemoryKind::device, GiB);
  for (auto const kind : {MemoryKind::pageable, MemoryKind::pinned}) {
    Arena host(rig.device, kind, GiB);
    std::string const name(to_string(kind));
    add_loop(rig, host, name);
    add_both_directions(rig, host, remote, name);
    add_time_to_return(rig, host, remote, name);
  }
  return rig.table;
}

}  // namespace ferry::bench
