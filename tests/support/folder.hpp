#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include <gtest/gtest.h>

namespace ferry::test {

/// An empty folder, removed with the object.
class Folder {
 public:
  Folder() {
    auto name = testing::TempDir() + "ferry-XXXXXX";
    path = mkdtemp(name.data());
  }
  Folder(Folder const&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path write(std::string const& name, std::string const& content) const {  // NOLINT(*-nodiscard)
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name) << content;
    return path / name;
  }

  [[nodiscard]] std::string read(std::string const& name) const {
    std::ostringstream content;
    content << std::ifstream(path / name).rdbuf();
    return content.str();
  }

  std::filesystem::path path;
};

}  // namespace ferry::test
