#include "record/call_stack.hpp"

#include "inside/loaded.hpp"
#include "record/native_stack.hpp"
#include "record/python_site.hpp"
#include "record/python_stack.hpp"

namespace ferry::trace {
namespace {

constexpr std::size_t deepest_python = 256;

/// How many of Transfer's calls the thread is in.
thread_local int own_scopes = 0;

/// Gives the stack with this hash. Describing one takes far longer than a copy, so the latest are remembered.
template <typename Describe>
TextId remembered(Ledger& ledger, std::uint64_t hash, Describe const& describe) {
  bool const is_own = own_scopes != 0;
  hash = mixed(hash, is_own ? 1 : 0);
  constexpr std::uint64_t id_bits = 0xFFFF;
  static std::array<std::atomic<std::uint64_t>, id_bits + 1> known;
  auto& entry = known[hash & id_bits];
  auto const tag = hash & ~id_bits;
  if (auto const found = entry.load(); (found & ~id_bits) == tag) return static_cast<TextId>(found);

  RawStack stack = describe();
  if (is_own) stack.copier = "ferry";
  auto const id = ledger.add_stack(encode_stack(stack));
  entry = tag | id;
  return id;
}

RawStack describe_python(std::span<PythonFrame const> stack) {
  std::vector<RawFrame> frames;
  frames.reserve(stack.size());
  for (auto const& frame : stack) frames.push_back(frame.describe());
  return python_site(std::move(frames));
}

}  // namespace

/// For base/own_copies.hpp.
extern "C" [[gnu::visibility("default")]] void ferry_count_own_scopes(int scopes) { own_scopes += scopes; }

TextId current_stack(Ledger& ledger) {
  std::array<PythonFrame, deepest_python> room;
  if (auto const frames = python_stack(room); !frames.empty()) {
    std::uint64_t hash = 1;
    for (auto const& frame : frames) hash = mixed(hash, frame.fingerprint());
    return remembered(ledger, hash, [&] { return describe_python(frames); });
  }
  auto const& stack = NativeStack::current();
  // Another library may take the addresses of one that was closed.
  auto const hash = mixed(stack.hash(), unloaded_libraries());
  return remembered(ledger, hash, [&] { return RawStack{stack.describe()}; });
}

}  // namespace ferry::trace
