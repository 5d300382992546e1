#include "tools/ferry/watching/symbols.hpp"

#include <backtrace.h>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <link.h>
#include <optional>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/core/demangle.hpp>

namespace ferry {
namespace {

/// A binary without symbols is no error here.
void ignore_error(void* /*data*/, char const* /*message*/, int /*number*/) {}

/// libbacktrace takes the file that it is given for this process's program. So it puts one that can lie anywhere where
/// this process's lies. Nothing for a file that is gone, in whose place it would read this process's own.
std::optional<std::uintptr_t> assumed_base(std::string const& binary) {
  ElfW(Ehdr) header{};
  std::ifstream file(binary, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(&header), sizeof header)) return std::nullopt;
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
  return header.e_type == ET_DYN ? _r_debug.r_map->l_addr : 0;
}

/// Leaves out what lies between each outermost pair of these brackets, with the brackets.
std::string without_bracketed(std::string_view text, char open, char close) {
  std::string rest;
  int depth = 0;
  for (char const c : text) {
    bool const is_operator = rest.ends_with("operator") || rest.ends_with(std::string("operator") + open);
    if (c == open && (depth > 0 || !is_operator)) {
      ++depth;
    } else if (depth == 0) {
      rest += c;
    } else if (c == close) {
      --depth;
    }
  }
  return rest;
}

/// With its namespaces, and without its result, template arguments and parameters.
std::string function_name(char const* symbol) {
  if (symbol == nullptr) return {};
  // Any other name is C's, and "f" must not become "float".
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  auto name = boost::core::demangle(symbol);
  for (auto const* noise : {"(anonymous namespace)::", " const"}) boost::erase_all(name, noise);
  for (std::string_view const brackets : {"<>", "()", "[]"}) name = without_bracketed(name, brackets[0], brackets[1]);
  boost::trim_right_if(name, boost::is_any_of(" &"));
  auto const space = name.rfind(' ', name.find("operator "));
  return space == std::string::npos ? name : name.substr(space + 1);
}

int add_source_frame(void* frames, std::uintptr_t /*address*/, char const* file, int line, char const* function) {
  if (file == nullptr || line <= 0) return 0;
  static_cast<std::vector<SourceFrame>*>(frames)->push_back(
      {function_name(function), std::filesystem::path(file).lexically_normal(), static_cast<std::uint64_t>(line)});
  return 0;
}

void take_symbol(void* frame, std::uintptr_t address, char const* name, std::uintptr_t start, std::uintptr_t /*size*/) {
  if (name != nullptr) *static_cast<SourceFrame*>(frame) = {.function = function_name(name), .offset = address - start};
}

}  // namespace

std::vector<SourceFrame> Symbols::at(std::string const& binary, std::uint64_t address) {
  auto [entry, is_new] = binaries_.try_emplace(binary);
  auto& [state, base] = entry->second;
  if (auto const found = is_new ? assumed_base(binary) : std::nullopt) {
    // It keeps the name's address, and has no call that frees it.
    state = backtrace_create_state(entry->first.c_str(), 0, ignore_error, nullptr);
    base = *found;
  }
  if (state == nullptr) return {{}};

  std::vector<SourceFrame> frames;
  backtrace_pcinfo(state, base + address, add_source_frame, ignore_error, &frames);
  SourceFrame symbol;
  backtrace_syminfo(state, base + address, take_symbol, ignore_error, &symbol);
  if (frames.empty()) return {symbol};
  // The symbol has the namespaces, which the debugging information lacks for a local function.
  if (!symbol.function.empty()) frames.back().function = symbol.function;
  return frames;
}

}  // namespace ferry
