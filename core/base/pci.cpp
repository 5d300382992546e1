#include "base/pci.hpp"

#include <array>
#include <fstream>

#include "base/quantity.hpp"
#include "base/strings.hpp"

namespace ferry::sysfs {

namespace fs = std::filesystem;

std::string read(fs::path const& file) {
  std::array<char, 64> text{};
  std::ifstream(file).getline(text.data(), text.size());
  return std::string(trim(text.data()));
}

fs::path folder_of(std::string const& pci, fs::path const& root) { return root / "sys/bus/pci/devices" / pci; }

std::optional<std::uint64_t> numa_node(std::string const& pci, fs::path const& root) {
  return pci.empty() ? std::nullopt : parse_digits(read(folder_of(pci, root) / "numa_node"));
}

}  // namespace ferry::sysfs
