#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <ferry/results.hpp>

namespace ferry::fleet {

/// What one rank has to report. From its start on, its file says how far it has come, so that a job that is killed
/// leaves neither a gap nor an earlier job's result in its place.
class NodeRecord {
 public:
  /// With no folder there is no file.
  NodeRecord(std::filesystem::path const& folder, int rank_on_host, std::string job,
             std::map<std::string, std::string> labels);

  void keep_unfinished(Report report);
  void keep_final(Report report);

  [[nodiscard]] std::string const& json() const { return json_; }
  /// Whether the file has the last report.
  [[nodiscard]] bool is_saved() const { return saved_; }

 private:
  /// Throws Error.
  void keep(Report report);

  std::filesystem::path file_;
  std::string job_;
  std::map<std::string, std::string> labels_;
  std::string json_;
  bool saved_ = false;
};

}  // namespace ferry::fleet
