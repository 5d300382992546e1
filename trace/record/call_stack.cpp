#include "record/call_stack.hpp"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>
#include <unwind.h>

#include "record/python_site.hpp"
#include "record/python_stack.hpp"

namespace ferry::trace {
namespace {

constexpr std::size_t deepest_python = 256;
/// Each costs time on every copy. About half are Ferry's and the runtime's own.
constexpr std::size_t deepest_native = 24;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  hash = (hash ^ value) * golden_ratio;
  return hash ^ (hash >> 32U);
}

/// Gives the stack with this hash. Describing one takes far longer than a copy, so the latest are remembered.
template <typename Describe>
TextId remembered(Ledger& ledger, std::uint64_t hash, Describe const& describe) {
  constexpr std::uint64_t id_bits = 0xFFFF;
  static std::array<std::atomic<std::uint64_t>, id_bits + 1> known;
  auto& entry = known[hash & id_bits];
  auto const tag = hash & ~id_bits;
  if (auto const found = entry.load(); (found & ~id_bits) == tag) return static_cast<TextId>(found);

  auto const id = ledger.add_stack(encode_frames(describe()));
  entry = tag | id;
  return id;
}

struct NativeStack {
  std::array<char*, deepest_native> calls{};
  std::size_t depth = 0;
  std::uint64_t hash = 1;
};

NativeStack native_stack() {
  NativeStack stack;
  auto const add = [](_Unwind_Context* frame, void* data) {
    auto& own = *static_cast<NativeStack*>(data);
    auto const next_instruction = _Unwind_GetIP(frame);
    if (next_instruction == 0) return _URC_END_OF_STACK;
    own.calls[own.depth++] = reinterpret_cast<char*>(next_instruction - 1);  // NOLINT(performance-no-int-to-ptr)
    own.hash = mixed(own.hash, next_instruction);
    return own.depth == own.calls.size() ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(add, &stack);
  return stack;
}

/// By file and address in it, which are the same in every process.
std::vector<RawFrame> describe_native(NativeStack const& stack) {
  std::vector<RawFrame> frames;
  for (auto* const call : std::span(stack.calls).first(stack.depth)) {
    Dl_info symbol{};
    void* found = nullptr;
    if (dladdr1(call, &symbol, &found, RTLD_DL_LINKMAP) == 0) continue;
    auto const& library = *static_cast<link_map const*>(found);
    std::error_code gone;
    auto const path = std::filesystem::canonical(*library.l_name != '\0' ? library.l_name : "/proc/self/exe", gone);
    frames.push_back({.file = gone ? symbol.dli_fname : path.string(),
                      .number = reinterpret_cast<std::uintptr_t>(call) - library.l_addr});
  }
  return frames;
}

std::vector<RawFrame> describe_python(std::span<PythonFrame const> stack) {
  std::vector<RawFrame> frames;
  frames.reserve(stack.size());
  for (auto const& frame : stack) frames.push_back(frame.describe());
  return users_frames(std::move(frames));
}

}  // namespace

TextId current_stack(Ledger& ledger) {
  std::array<PythonFrame, deepest_python> room;
  if (auto const frames = python_stack(room); !frames.empty()) {
    std::uint64_t hash = 1;
    for (auto const& frame : frames) hash = mixed(hash, frame.fingerprint());
    return remembered(ledger, hash, [&] { return describe_python(frames); });
  }
  auto const stack = native_stack();
  return remembered(ledger, stack.hash, [&] { return describe_native(stack); });
}

}  // namespace ferry::trace
