#pragma once

#include "measure/topology/sysfs.hpp"
#include "support/folder.hpp"
#include "support/matchers.hpp"

namespace ferry::test {

class Sysfs : public Test {
 protected:
  struct Port {
    std::string pci;
    LinkSpeed now, max;
    std::string vendor = "0x8086";
    std::string type = "0x060400";
  };

  static Port gpu(std::string const& pci, LinkSpeed now, LinkSpeed max, std::string const& vendor = "0x10de") {
    return {pci, now, max, vendor, "0x030200"};
  }

  /// From the root port down. Returns the last one's folder.
  std::string plug(std::vector<Port> const& path) {
    std::string folder = "sys/devices/pci0000:00/";
    create_directories(root.path / "sys/bus/pci/devices");
    for (auto const& port : path) {
      folder += port.pci + '/';
      for (auto const& [name, speed] : {std::pair("current", port.now), {"max", port.max}}) {
        auto const* const rate = std::to_array({"Unknown", "2.5", "5.0", "8.0", "16.0", "32.0"}).at(speed.generation);
        root.write(folder + name + "_link_speed", fmt::format("{} GT/s PCIe\n", rate));
        root.write(folder + name + "_link_width", fmt::format("{}\n", speed.width));
      }
      root.write(folder + "vendor", port.vendor + '\n');
      root.write(folder + "class", port.type + '\n');
      create_directory_symlink(root.path / folder, root.path / "sys/bus/pci/devices" / port.pci);
    }
    return folder;
  }

  [[nodiscard]] Link link(std::string const& pci) const { return sysfs::read_link(pci, root.path).value_or(Link{}); }

  Folder root;
};

}  // namespace ferry::test
