#include "results/readers/text_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <iconv.h>
#include <memory>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/quantity.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t largest_input = 256 * MiB;

/// The byte-order mark tells iconv the order, and is dropped.
std::string from_utf16(std::string bytes) {
  auto* const opened = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(opened) == -1) throw UsageError("it is UTF-16, which this system can't convert");
  std::unique_ptr<void, int (*)(iconv_t)> const converter(opened, iconv_close);

  std::string text(bytes.size() / 2 * 3, '\0');
  auto* source = bytes.data();
  auto* target = text.data();
  auto unread = bytes.size();
  auto room = text.size();
  iconv(converter.get(), &source, &unread, &target, &room);
  // `echo >>file` adds a line end of one byte.
  if (unread != 0 && std::string_view(source, unread) != "\n")
    throw UsageError(fmt::format("its UTF-16 is broken or cut off at byte {}", bytes.size() - unread));
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string read_bytes(std::string const& path) {
  auto const refuse_above = [](std::uint64_t size) {
    if (size > largest_input)
      throw UsageError("it is larger than " + format_size(largest_input) + ", which is the limit");
  };
  std::error_code unknown;
  if (auto const size = std::filesystem::file_size(path, unknown); !unknown) refuse_above(size);

  std::unique_ptr<FILE, int (*)(FILE*)> const opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"),
                                                     std::fclose);
  auto* const file = path == "-" ? stdin : opened.get();
  std::string bytes;
  for (std::array<char, 64 * KiB> block; file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0;) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    refuse_above(bytes.size());
  }
  if (file == nullptr || std::ferror(file) != 0) throw UsageError(std::generic_category().message(errno));
  return bytes;
}

bool is_utf16(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

bool is_compressed(std::string_view bytes) {
  // Of gzip, xz, zstd and zip. That of bzip2 has its level in the middle.
  constexpr std::array signatures{"\x1F\x8B", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "PK\x03\x04"};
  return std::ranges::any_of(signatures, [&](char const* signature) { return bytes.starts_with(signature); }) ||
         (bytes.starts_with("BZh") && bytes.substr(0, 7).ends_with("1AY"));
}

std::string as_text(std::string bytes) {
  if (is_compressed(bytes)) throw UsageError("it is compressed; unpack it first");
  if (is_utf16(bytes)) bytes = from_utf16(std::move(bytes));
  std::size_t kept = 0;
  for (std::size_t i = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\033' && bytes[i + 1] == '[') {
      for (i += 2; i < bytes.size() && bytes[i] >= ' ' && bytes[i] < '@';) ++i;
    } else if (bytes[i] != '\r') {
      bytes[kept++] = bytes[i];
    } else if (bytes[i + 1] != '\n' && bytes[i + 1] != '\r') {
      bytes[kept++] = '\n';
    }
  }
  bytes.resize(kept);
  return bytes;
}

}  // namespace ferry
