#include "support/changed_device.hpp"

#include <set>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "support/folder.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

std::string kernel_text(std::initializer_list<char const*> files) {
  std::string text;
  for (auto const* file : files) text += read_file(fmt::format("{}/backends/kernels/{}.cl", FERRY_SOURCE_DIR, file));
  return text;
}

/// By the start of their kernels' names.
std::map<std::string, std::string> const& changeable_sources() {
  static std::map<std::string, std::string> const sources{
      {"compute", kernel_text({"marks", "compute"})},
      {"test", kernel_text({"marks", "test_memory", "test_numbers"})},
      {"matrix", kernel_text({"marks", "matrix/choice", "matrix/plain", "matrix/nvidia", "matrix/mma", "matrix/wgmma",
                              "matrix/products"})}};
  return sources;
}

}  // namespace

void ChangedDevice::change(std::string const& from, std::string const& to) {
  EXPECT_THAT(changeable_sources(), Contains(Pair(_, HasSubstr(from))));
  changes_[from] = to;
}

Kernel const& ChangedDevice::kernel(std::string const& name) {
  auto const original = changeable_sources().find(name.substr(0, name.find('_')));
  if (original == changeable_sources().end()) return inner_->kernel(name);
  auto source = original->second;
  for (auto const& [from, to] : changes_) boost::replace_all(source, from, to);
  auto const colon = name.find(':');
  if (colon != std::string::npos) source.insert(0, definitions);
  if (source == original->second) return inner_->kernel(name);

  if (colon != std::string::npos)
    source.insert(0, "#define TYPE " + boost::to_upper_copy(name.substr(colon + 1)) + '\n');
  // A device knows a program by the address of its source.
  static std::set<std::string> sources;
  return inner_->load({"changed", *sources.insert(source).first, nullptr}, name.substr(0, colon));
}

Buffer ChangedDevice::create_buffer(MemoryKind kind, std::uint64_t size) {
  auto buffer = inner_->allocate(kind, size);
  if (kind == MemoryKind::device) on_buffer(buffer);
  return buffer;
}

}  // namespace ferry::test
