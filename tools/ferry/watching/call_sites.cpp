#include "tools/ferry/watching/call_sites.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/packages.hpp"

namespace ferry {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Words starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool has_any(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_runtime(trace::RawFrame const& frame) {
  return starts_with_any(base_name(frame.file), {"libferry_", "libcupti", "libcuda.", "libcudart", "libOpenCL"});
}

bool starts_threads(trace::RawFrame const& frame) { return base_name(frame.file).starts_with("libc.so"); }

/// A static runtime, or a header that wraps one.
bool is_wrapper(SourceFrame const& frame) {
  bool const in_header =
      starts_with_any(frame.file, {"/usr/include/", "/usr/local/include/", "/usr/lib/"}) ||
      has_any(frame.file, {"/CL/", "/boost/compute/", "/thrust/", "/cub/", "/include/cuda", "/include/c++/"});
  bool const in_namespace =
      starts_with_any(frame.function, {"cl::", "boost::compute::", "thrust::", "cub::", "std::", "cudart::"});
  bool const in_runtime =
      frame.file.empty() && starts_with_any(frame.function, {"cudaMem", "cudaHost", "cudaMalloc", "cudaFree",
                                                             "cudaGraphLaunch", "__cudart", "libcudart_static"});
  return in_header || in_runtime || (frame.file.empty() && in_namespace);
}

struct DescribedFrame {
  CallSite place;  ///< whose stack is this frame alone
  bool wraps;
};

CallSite source_site(std::string const& function, std::string const& file, std::uint64_t line) {
  auto text = function.empty() ? fmt::format("{}:{}", file, line) : fmt::format("{} at {}:{}", function, file, line);
  return {{std::move(text)}, function, file, line};
}

CallSite native_site(SourceFrame const& frame, trace::RawFrame const& raw) {
  if (frame.line != 0) return source_site(frame.function, frame.file, frame.line);
  if (frame.function.empty()) return {{fmt::format("{}+{:#x}", raw.file, raw.number)}, {}, raw.file};
  return {{fmt::format("{}+{:#x} in {}", frame.function, frame.offset, raw.file)}, frame.function, raw.file};
}

std::vector<DescribedFrame> describe_frames(std::vector<trace::RawFrame> const& frames, Symbols& symbols) {
  std::vector<DescribedFrame> described;
  for (auto const& raw : frames) {
    if (!raw.function.empty()) {
      described.push_back({source_site(raw.function, raw.file, raw.number), false});
      described.back().place.python = true;
    } else if (!described.empty() && starts_threads(raw)) {
      break;
    } else if (!is_runtime(raw)) {
      for (auto const& frame : symbols.at(raw.file, raw.number)) {
        described.push_back({native_site(frame, raw), is_wrapper(frame)});
        described.back().place.library = package_of(raw.file);
      }
    }
  }
  return described;
}

}  // namespace

CallSite call_site_of(trace::RawStack const& stack, Symbols& symbols) {
  constexpr std::size_t most_frames = 12;
  auto const described = describe_frames(stack.frames, symbols);
  if (described.empty()) return {.copier = stack.copier};
  auto first = std::ranges::find(described, false, &DescribedFrame::wraps);
  if (first == described.end()) first = described.begin();

  auto site = first->place;
  if (site.python) site.library = stack.library;
  site.copier = stack.copier.empty() && !site.python ? site.library : stack.copier;
  while (++first != described.end() && site.stack.size() < most_frames) {
    if (!first->wraps) site.stack.push_back(first->place.stack.front());
  }
  return site;
}

}  // namespace ferry
