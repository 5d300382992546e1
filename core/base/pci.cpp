#include "base/pci.hpp"

#include "base/quantity.hpp"
#include "base/settings.hpp"

namespace ferry::sysfs {

namespace fs = std::filesystem;

fs::path folder_of(std::string const& pci, fs::path const& root) { return root / "sys/bus/pci/devices" / pci; }

std::optional<std::uint64_t> numa_node(std::string const& pci, fs::path const& root) {
  return pci.empty() ? std::nullopt : parse_digits(first_line(folder_of(pci, root) / "numa_node"));
}

}  // namespace ferry::sysfs
