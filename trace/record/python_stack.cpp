// Python's own calls for frames need the GIL, so this reads the interpreter's structures, as a debugger does. That is
// safe for the calling thread, whose frames nothing changes while it is in C.

#include "record/python_stack.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>

namespace ferry::trace {
namespace {

constexpr int absent = -1;

/// Offsets of fields in a 64-bit CPython, from `offsetof` on its headers.
struct Layout {
  std::string_view version;
  int thread_frame;       ///< PyThreadState's frame, cframe or current_frame
  int cframe_frame;       ///< _PyCFrame's current_frame
  int frame_previous;     ///< f_back, or previous
  int frame_code;         ///< f_code, or f_executable
  int frame_position;     ///< f_lasti, prev_instr or instr_ptr
  int frame_owner;        ///< owner
  int code_file;          ///< co_filename, which co_name follows
  int code_instructions;  ///< co_code_adaptive, where the position is an address
  int position_bytes;     ///< the unit of f_lasti
};

constexpr auto layouts = std::to_array<Layout>({
    {"3.8.", 24, absent, 24, 32, 104, absent, 104, absent, 1},
    {"3.9.", 24, absent, 24, 32, 104, absent, 104, absent, 1},
    {"3.10.", 24, absent, 24, 32, 96, absent, 104, absent, 2},
    {"3.11.", 56, 8, 48, 32, 56, 69, 112, 184, absent},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 192, absent},
    {"3.13.", 72, absent, 8, 0, 56, 70, 112, 200, absent},
    {"3.14.", 72, absent, 8, 0, 56, 74, 112, 208, absent},
});
constexpr int object_type = 8;
constexpr int string_hash = 24;
/// From this owner on, a frame only marks where C called Python.
constexpr char owned_by_interpreter = 3;

template <typename Symbol>
Symbol* in_python(char const* name) {
  return reinterpret_cast<Symbol*>(dlsym(RTLD_DEFAULT, name));
}

Layout const* find_layout() {
  auto* const get_version = in_python<char const*()>("Py_GetVersion");
  if (get_version == nullptr || sizeof(void*) != 8) return nullptr;
  // Free-threaded and debugging builds have larger objects.
  for (auto const* mark : {"_Py_MergeZeroLocalRefcount", "_Py_NegativeRefcount"}) {
    if (in_python<void>(mark) != nullptr) return nullptr;
  }
  std::string_view const version = get_version();
  auto const* const found =
      std::ranges::find_if(layouts, [&](Layout const& each) { return version.starts_with(each.version); });
  return found == layouts.end() ? nullptr : found;
}

/// These calls only read, and need no GIL.
struct Interpreter {
  Layout const* layout = find_layout();
  void* code_type = in_python<void>("PyCode_Type");
  int (*is_running)() = in_python<int()>("Py_IsInitialized");
  void* (*this_thread)() = in_python<void*()>("PyGILState_GetThisThreadState");
  int (*line_at)(void*, int) = in_python<int(void*, int)>("PyCode_Addr2Line");
  std::ptrdiff_t (*length_of)(void*) = in_python<std::ptrdiff_t(void*)>("PyUnicode_GetLength");
  char32_t (*character_at)(void*, std::ptrdiff_t) = in_python<char32_t(void*, std::ptrdiff_t)>("PyUnicode_ReadChar");
};

Interpreter const& interpreter() {
  static Interpreter const found;
  return found;
}

template <typename Field = char*>
Field field_of(void const* object, int offset) {
  Field value{};
  std::memcpy(&value, static_cast<char const*>(object) + offset, sizeof value);
  return value;
}

void* file_of(void* code) { return field_of(code, interpreter().layout->code_file); }
void* function_of(void* code) { return field_of(code, interpreter().layout->code_file + int{sizeof(void*)}); }

std::string text_of(void* string) {
  constexpr std::ptrdiff_t longest = 1024;
  std::u32string text;
  auto const length = interpreter().length_of(string);
  for (auto i = std::max<std::ptrdiff_t>(0, length - longest); i < length; ++i) {
    auto const character = interpreter().character_at(string, i);
    bool const is_surrogate = character >= 0xD800 && character <= 0xDFFF;
    text += is_surrogate ? U'?' : character;
  }
  return std::filesystem::path(text).string();
}

char* innermost_frame(Layout const& layout) {
  void* const thread = interpreter().is_running() != 0 ? interpreter().this_thread() : nullptr;
  if (thread == nullptr) return nullptr;
  auto* const frame = field_of(thread, layout.thread_frame);
  return frame == nullptr || layout.cframe_frame == absent ? frame : field_of(frame, layout.cframe_frame);
}

/// Null for a frame that has none.
char* code_in(char* frame, Layout const& layout) {
  if (layout.frame_owner != absent && field_of<char>(frame, layout.frame_owner) >= owned_by_interpreter) return nullptr;
  auto* code = field_of(frame, layout.frame_code);
  // From 3.14 on, the lowest bits are a tag.
  code -= reinterpret_cast<std::uintptr_t>(code) % sizeof(void*);
  return code != nullptr && field_of(code, object_type) == interpreter().code_type ? code : nullptr;
}

int instruction_in(char* frame, char const* code, Layout const& layout) {
  if (layout.code_instructions == absent) return field_of<int>(frame, layout.frame_position) * layout.position_bytes;
  return static_cast<int>(field_of(frame, layout.frame_position) - (code + layout.code_instructions));
}

}  // namespace

std::uint64_t PythonFrame::fingerprint() const {
  auto const file = field_of<std::uint64_t>(file_of(code), string_hash);
  auto const function = field_of<std::uint64_t>(function_of(code), string_hash);
  return (reinterpret_cast<std::uintptr_t>(code) << 16U) + static_cast<unsigned>(instruction) + file + 3 * function;
}

RawFrame PythonFrame::describe() const {
  auto const function = text_of(function_of(code));
  auto const line = std::max(0, interpreter().line_at(code, instruction));
  return {function.empty() ? "?" : function, text_of(file_of(code)), static_cast<std::uint64_t>(line)};
}

std::span<PythonFrame> python_stack(std::span<PythonFrame> frames) {
  if (interpreter().layout == nullptr) return {};
  auto const& layout = *interpreter().layout;
  std::size_t count = 0;
  for (auto* frame = innermost_frame(layout); frame != nullptr && count < frames.size();
       frame = field_of(frame, layout.frame_previous)) {
    if (auto* const code = code_in(frame, layout)) frames[count++] = {code, instruction_in(frame, code, layout)};
  }
  return frames.first(count);
}

}  // namespace ferry::trace
