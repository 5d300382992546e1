#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

namespace ferry::test {

inline std::string read_file(std::filesystem::path const& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

/// An empty folder, removed with the object.
class Folder {
 public:
  Folder() {
    auto name = (std::filesystem::temp_directory_path() / "ferry-XXXXXX").string();
    path = mkdtemp(name.data());
  }
  Folder(Folder const&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path write(std::string const& name, std::string const& content) const {  // NOLINT(*-nodiscard)
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name) << content;
    return path / name;
  }

  [[nodiscard]] std::string read(std::string const& name) const { return read_file(path / name); }

  std::filesystem::path path;
};

}  // namespace ferry::test
