#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <ferry/results.hpp>

namespace ferry::fleet {

/// In place of the results of a host that has not been heard from.
Report report_of_silence(std::string const& host, std::string const& job, std::string const& message);

/// What one rank has to report. From its start on, its file says how far it has come, so that a job that is killed
/// leaves neither a gap nor an earlier job's result in its place.
class NodeRecord {
 public:
  /// With no folder there is no file.
  NodeRecord(std::filesystem::path const& folder, int rank_on_host, std::string job,
             std::map<std::string, std::string> labels);

  void keep_unfinished(Report report);
  void keep_final(Report report);
  /// Saves that report beside the host's own file, which may say that all went well, and returns it.
  [[nodiscard]] Report keep_silence(std::string const& host, std::string const& message) const;

  [[nodiscard]] std::string const& job() const { return job_; }
  [[nodiscard]] std::string const& json() const { return json_; }
  /// Whether the file has the last report.
  [[nodiscard]] bool is_saved() const { return saved_; }

 private:
  /// Throws Error.
  void keep(Report report);

  std::filesystem::path folder_;
  std::filesystem::path file_;
  std::string job_;
  std::map<std::string, std::string> labels_;
  std::string json_;
  bool saved_ = false;
};

}  // namespace ferry::fleet
