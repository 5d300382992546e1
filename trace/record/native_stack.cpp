// Unwinding takes about as long as a small copy. But a loop comes back with the same stack, and that is quick to check:
// it ends at the same place, and has the same return addresses in the same slots.

#include "record/native_stack.hpp"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>
#include <span>
#include <unwind.h>
#include <utility>

namespace ferry::trace {
namespace {

/// Follows an unwinding outwards, and says where the stack holds each return address.
class Slots {
 public:
  /// Null where that isn't known, as for a function on Arm that keeps no frame record.
  std::uintptr_t const* next(_Unwind_Context* context) {
    auto const frame_end = _Unwind_GetCFA(context);
    auto const frame_start = std::exchange(last_frame_end_, frame_end);
#if defined(__x86_64__)
    auto const slot = frame_end - 8;
#elif defined(__aarch64__)
    constexpr int frame_pointer = 29;
    auto const slot = std::exchange(last_record_, _Unwind_GetGR(context, frame_pointer)) + 8;
#else
    std::uintptr_t const slot = 0;
#endif
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return frame_start <= slot && slot < frame_end ? reinterpret_cast<std::uintptr_t const*>(slot) : nullptr;
  }

 private:
  std::uintptr_t last_frame_end_ = 0;
  [[maybe_unused]] std::uintptr_t last_record_ = 0;
};

/// Above these, Arm may sign a return address.
constexpr std::uintptr_t address_bits = (std::uintptr_t{1} << 48U) - 1;

}  // namespace

// Inlined, its frame would be its caller's.
[[gnu::noinline]] NativeStack const& NativeStack::current() {
  thread_local std::array<NativeStack, 8> recent{};
  thread_local std::size_t unwound = 0;
  void const* const frame = __builtin_frame_address(0);
  for (auto const& stack : recent) {
    if (stack.frame_ == frame && stack.is_in_place()) return stack;
  }

  auto& stack = recent[unwound++ % recent.size()];
  stack.unwind(frame);
  return stack;
}

void NativeStack::unwind(void const* frame) {
  depth_ = 0;
  hash_ = 1;
  frame_ = frame;
  Slots slots;
  auto add = [&](_Unwind_Context* context) {
    Call const call{_Unwind_GetIP(context), slots.next(context)};
    if (call.returns_to == 0) return _URC_END_OF_STACK;
    // The unwinding's own calls will be gone by the next check.
    if (depth_ == 0 && _Unwind_GetCFA(context) <= reinterpret_cast<std::uintptr_t>(frame)) return _URC_NO_REASON;
    calls_[depth_++] = call;
    hash_ = mixed(hash_, call.returns_to);
    return depth_ == deepest ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace([](_Unwind_Context* context, void* step) { return (*static_cast<decltype(add)*>(step))(context); },
                    &add);
}

// A stack that differs may have a variable's guard where this one has a slot.
[[gnu::no_sanitize("address", "thread")]] bool NativeStack::is_in_place() const {
  for (std::size_t i = 0; i < depth_; ++i) {
    auto const& call = calls_[i];
    if (call.slot == nullptr || (*call.slot & address_bits) != call.returns_to) return false;
  }
  return true;
}

std::vector<RawFrame> NativeStack::describe() const {
  std::vector<RawFrame> frames;
  for (auto const& call : std::span(calls_).first(depth_)) {
    auto const address = call.returns_to - 1;
    Dl_info symbol{};
    void* found = nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr1(reinterpret_cast<void*>(address), &symbol, &found, RTLD_DL_LINKMAP) == 0) continue;
    auto const& library = *static_cast<link_map const*>(found);
    std::error_code gone;
    auto const path = std::filesystem::canonical(*library.l_name != '\0' ? library.l_name : "/proc/self/exe", gone);
    frames.push_back({.file = gone ? symbol.dli_fname : path.string(), .number = address - library.l_addr});
  }
  return frames;
}

}  // namespace ferry::trace
