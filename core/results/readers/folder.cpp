// Which files of a folder are read.

#include "results/readers/folder.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <fstream>
#include <set>
#include <span>

#include <fmt/format.h>

#include <ferry/files.hpp>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "results/readers/log/log.hpp"
#include "results/readers/log/words.hpp"
#include "results/readers/text_file.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

std::string extension_of(std::string const& path) { return lower(fs::path(path).extension().string()); }

std::string sample_at(std::string const& path, std::uint64_t offset) {
  std::string bytes(4 * KiB, '\0');
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

/// A tenth of random bytes are control characters. A log may have a few.
bool is_binary(std::string_view sample) {
  auto const is_control = [](unsigned char byte) { return byte < '\a' || (byte > '\r' && byte < ' ' && byte != 27); };
  return static_cast<std::size_t>(std::ranges::count_if(sample, is_control)) * 20 > sample.size();
}

/// A crash leaves zeros where the text had not reached the disk. An archive has them before its first line ends.
std::string without_lost_text(std::string const& path, std::string sample) {
  if (is_named_like_results(path) || sample.find('\n') < sample.find('\0')) std::erase(sample, '\0');
  return sample;
}

/// A file of weights starts with a long text, so a large one is sampled in its middle too.
bool is_binary_file(std::string const& path, std::string const& start) {
  if (is_utf16(start)) return false;
  if (is_binary(without_lost_text(path, start))) return true;
  std::error_code unknown;
  auto const size = fs::file_size(path, unknown);
  return !unknown && size > MiB && is_binary(sample_at(path, size / 2)) && !readers::has_banner(start);
}

/// It holds the words that it prints, or looks for.
bool is_source_code(std::string_view text) { return text.starts_with("#!") || readers::contains(text, "\n#include "); }

bool has_known_json(std::string_view text) {
  return readers::contains(text, R"("ferry-results")") || readers::contains(text, R"("nvbandwidth" :)") ||
         readers::contains(text, R"("bandwidth_matrix")");
}

/// What a job leaves that died before its tool said anything. It must not look like a node that wasn't asked.
bool is_left_by_a_crash(std::string const& path, std::string_view text, readers::LogContent content) {
  if (!is_named_like_results(path)) return false;
  if (text.ends_with('\0')) return true;
  text = trim(text);
  if (text.empty() || content == readers::LogContent::failure) return true;
  if (extension_of(path) == ".json") return !text.ends_with('}') && !text.ends_with(']');
  return content == readers::LogContent::complaint && text.size() <= KiB;
}

bool is_to_be_read(std::string const& path) {
  auto const start = sample_at(path, 0);
  if (is_compressed(start)) return is_packed_result(path);
  if (is_binary_file(path, start)) return extension_of(path) == ".json";
  if (start.starts_with('{') && has_known_json(start)) return true;
  try {
    auto const text = as_text(read_bytes(path));
    if (is_source_code(text) && !is_named_like_results(path)) return false;
    if (has_known_json(text) || readers::has_banner(text)) return true;
    if (is_named_like_results(path) && !own_output_kind(text).empty()) return true;
    auto const content = readers::content_of(text);
    return content == readers::LogContent::tool_output || is_left_by_a_crash(path, text, content);
  } catch (UsageError const&) {
    return is_named_like_results(path);
  }
}

char const* why_passed_over(std::string const& path) {
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) return "a folder that is hidden or can't be opened";
  if (fs::is_regular_file(path, unknown) && is_compressed(sample_at(path, 0)))
    return "an archive, which Ferry doesn't unpack";
  return "in which no figure or alarm was found";
}

class FolderWalker {
 public:
  explicit FolderWalker(fs::path const& folder) {
    std::error_code error;
    root_ = fs::canonical(folder, error);
    seen_.insert(root_);
    if (!error) error = walk(folder, root_);
    if (error) throw UsageError(fmt::format("can't read the folder '{}': {}", folder.string(), error.message()));
  }

  /// Links come last, so that a file is known by its own name where it can be.
  FolderListing finish() {
    for (; !links_.empty(); links_.pop_front()) follow(links_.front());
    std::ranges::sort(listing_.files);
    std::ranges::sort(listing_.passed_over);
    return std::move(listing_);
  }

 private:
  /// `real` is the same folder, with no link in its path.
  std::error_code walk(fs::path const& folder, fs::path const& real) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator each(folder, error); !error && each != fs::directory_iterator();
         each.increment(error)) {
      entries.push_back(*each);
    }
    std::sort(entries.begin(), entries.end());
    for (auto const& entry : entries) {
      std::error_code unknown;
      // Snapshots, version control and half-written files are hidden.
      if (entry.path().filename().string().starts_with('.')) {
        if (entry.is_directory(unknown)) listing_.passed_over.push_back(entry.path());
      } else if (entry.is_symlink(unknown)) {
        links_.push_back(entry.path());
      } else {
        visit(entry.path(), real / entry.path().filename());
      }
    }
    return error;
  }

  void follow(fs::path const& link) {
    std::error_code broken;
    auto const real = fs::canonical(link, broken);
    if (broken) return (is_named_like_results(link) ? listing_.files : listing_.passed_over).push_back(link);
    if (!lies_in(root_, real)) visit(link, real);
  }

  void visit(fs::path const& path, fs::path const& real) {
    if (!seen_.insert(real).second) return;
    std::error_code unknown;
    auto const status = fs::status(real, unknown);
    if (fs::is_directory(status) && !walk(path, real)) return;
    bool const wanted = fs::is_regular_file(status) && is_to_be_read(path);
    (wanted ? listing_.files : listing_.passed_over).push_back(path);
  }

  fs::path root_;
  std::set<std::string> seen_;
  std::deque<fs::path> links_;
  FolderListing listing_;
};

}  // namespace

void FolderListing::note_passed_over(std::function<void(std::string const&)> const& note) const {
  auto const named = std::min<std::size_t>(passed_over.size(), 5);
  for (auto const& path : std::span(passed_over).first(named)) {
    note(fmt::format("Passing over '{}', {}.", path, why_passed_over(path)));
  }
  if (named < passed_over.size()) note(fmt::format("Passing over {} more.", passed_over.size() - named));
}

FolderListing list_folder(std::string const& folder) { return FolderWalker(folder).finish(); }

bool lies_in(std::string const& path, std::string const& folder) {
  std::error_code unknown;
  auto const inner = fs::canonical(path, unknown);
  auto const outer = fs::canonical(folder, unknown);
  return !outer.empty() && std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

bool is_named_like_results(std::string const& path) {
  auto const extension = extension_of(path);
  return extension == ".json" || extension == ".txt" || extension == ".csv" || extension == ".log";
}

bool is_packed_result(std::string const& path) {
  // Such as n2.txt.gz, slurm-12.out.gz, and logrotate's n2.log.1.gz or n2.log-20270101.gz.
  constexpr std::array endings{".json", ".txt", ".csv", ".log", ".out", ".err"};
  auto const name = lower(fs::path(path).filename().string());
  bool const may_be_one =
      std::ranges::any_of(endings, [&](char const* ending) { return readers::contains(name, ending); });
  return may_be_one && is_compressed(sample_at(path, 0));
}

void refuse_folder_without_results(std::string const& folder) {
  throw UsageError(fmt::format("can't read the folder '{}': it has no results, and no known tool's output", folder));
}

std::vector<std::string> files_at(std::string const& path) {
  std::error_code unknown;
  if (!fs::is_directory(path, unknown)) return {path};
  auto files = list_folder(path).files;
  if (files.empty()) refuse_folder_without_results(path);
  return files;
}

}  // namespace ferry
