// Unwinding takes about as long as a small copy. But a loop comes back with the same stack, and that is quick to check:
// it ends at the same place, and has the same return addresses in the same slots.

#include "record/native_stack.hpp"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>
#include <span>
#include <unwind.h>

namespace ferry::trace {
namespace {

/// Only there does a call leave its return address just below the caller's frame.
#ifdef __x86_64__
constexpr bool slots_are_known = true;
#else
constexpr bool slots_are_known = false;
#endif

}  // namespace

// Inlined, its frame would be its caller's.
[[gnu::noinline]] NativeStack const& NativeStack::current() {
  thread_local std::array<NativeStack, 8> recent{};
  thread_local std::size_t unwound = 0;
  void const* const frame = __builtin_frame_address(0);
  for (auto const& stack : recent) {
    if (slots_are_known && stack.frame_ == frame && stack.is_in_place()) return stack;
  }

  auto& stack = recent[unwound++ % recent.size()];
  stack.unwind(frame);
  return stack;
}

void NativeStack::unwind(void const* frame) {
  depth_ = 0;
  hash_ = 1;
  frame_ = frame;
  auto const add = [](_Unwind_Context* context, void* data) {
    auto& own = *static_cast<NativeStack*>(data);
    // NOLINTBEGIN(performance-no-int-to-ptr)
    Call const call{reinterpret_cast<char*>(_Unwind_GetIP(context)),
                    reinterpret_cast<char* const*>(_Unwind_GetCFA(context)) - 1};
    // NOLINTEND(performance-no-int-to-ptr)
    if (call.returns_to == nullptr) return _URC_END_OF_STACK;
    // The unwinding's own calls will be gone by the next check.
    if (slots_are_known && call.slot < own.frame_) return _URC_NO_REASON;
    own.calls_[own.depth_++] = call;
    own.hash_ = mixed(own.hash_, reinterpret_cast<std::uintptr_t>(call.returns_to));
    return own.depth_ == deepest ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(add, this);
}

// A stack that differs may have a variable's guard where this one has a slot.
[[gnu::no_sanitize("address", "thread")]] bool NativeStack::is_in_place() const {
  for (std::size_t i = 0; i < depth_; ++i) {
    if (*calls_[i].slot != calls_[i].returns_to) return false;
  }
  return true;
}

std::vector<RawFrame> NativeStack::describe() const {
  std::vector<RawFrame> frames;
  for (auto const& call : std::span(calls_).first(depth_)) {
    auto* const address = call.returns_to - 1;
    Dl_info symbol{};
    void* found = nullptr;
    if (dladdr1(address, &symbol, &found, RTLD_DL_LINKMAP) == 0) continue;
    auto const& library = *static_cast<link_map const*>(found);
    std::error_code gone;
    auto const path = std::filesystem::canonical(*library.l_name != '\0' ? library.l_name : "/proc/self/exe", gone);
    frames.push_back({.file = gone ? symbol.dli_fname : path.string(),
                      .number = reinterpret_cast<std::uintptr_t>(address) - library.l_addr});
  }
  return frames;
}

}  // namespace ferry::trace
