#pragma once

#include <functional>
#include <string>
#include <vector>

#include <ferry/report.hpp>

#include "cli/flags.hpp"
#include "cli/output_file.hpp"

namespace ferry {

using Render = std::function<std::string(Style const&)>;

/// As `render`, with the findings that an HTML page shows.
std::string render_with_findings(Report const& report, Style const& style);

/// Where a program's results go: standard output, and each `--output`.
class Outputs {
 public:
  explicit Outputs(std::vector<Format> formats = all_formats()) : formats_(std::move(formats)) {}
  static std::vector<Format> all_formats();

  /// `--format`, `--output` and `--unit`, which refer to this object.
  Flags flags();
  void add(Format format, std::string const& path);
  /// Throws UsageError if writing the outputs would replace this input.
  void protect(std::string const& input) const;

  /// Brings the files up to date. A failure is left for `save` to report.
  void update(Render const& render) const;
  /// Writes each file, whatever becomes of the others. Reports failures, and returns whether there was none.
  [[nodiscard]] bool save(Render const& render) const;
  /// The same for standard output.
  [[nodiscard]] bool show(Render const& render) const;
  /// Both.
  [[nodiscard]] bool deliver(Render const& render) const;

 private:
  [[nodiscard]] std::vector<std::string> format_names() const;
  [[nodiscard]] Format parse_format(std::string const& name) const;
  void add(std::string const& text);

  std::vector<Format> formats_;
  Style style_;
  std::vector<std::pair<Format, OutputFile>> files_;
};

}  // namespace ferry
