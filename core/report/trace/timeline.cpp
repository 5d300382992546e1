#include "report/trace/timeline.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "results/json.hpp"

namespace ferry {
namespace {

/// Copies that overlap on one track would be drawn as nested calls, so each gets the first track that is free.
class CopyTracks {
 public:
  struct Track {
    std::size_t number;
    Nanoseconds free_from;
  };

  /// Returns the track's number, and whether it is new.
  std::pair<std::size_t, bool> place(TimedCopy const& copy, CopyDirection direction) {
    auto& own = tracks_[{copy.process, direction}];
    auto const free = std::ranges::find_if(own, [&](Track const& track) { return track.free_from <= copy.start; });
    bool const is_new = free == own.end();
    auto& track = is_new ? own.emplace_back(Track{++count_, {}}) : *free;
    track.free_from = copy.start + copy.duration;
    return {track.number, is_new};
  }

 private:
  std::map<std::pair<std::int32_t, CopyDirection>, std::vector<Track>> tracks_;
  /// Above any process's id, so that no track is taken for a main thread.
  std::size_t count_ = std::size_t{1} << 22U;
};

double in_microseconds(Nanoseconds time) { return time.count() / 1000; }

}  // namespace

std::string render_timeline(CopyTimeline timeline) {
  std::ranges::sort(timeline.copies, {}, &TimedCopy::start);
  std::vector<std::string> site_names;
  site_names.reserve(timeline.sites.size());
  for (auto const& site : timeline.sites) site_names.push_back(dump(site.place.name()));

  std::string text = R"({"traceEvents": [)";
  auto const out = std::back_inserter(text);
  CopyTracks tracks;
  for (auto const& copy : timeline.copies) {
    auto const& site = timeline.sites.at(copy.site);
    auto const [track, is_new] = tracks.place(copy, site.direction);
    text += &copy == timeline.copies.data() ? "\n" : ",\n";
    if (is_new) {
      fmt::format_to(out,
                     R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}},)"
                     "\n",
                     copy.process, track, name_of(site.direction));
    }
    fmt::format_to(
        out,
        R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"bytes":{},"memory":"{}"}}}})",
        site_names[copy.site], name_of(site.direction), copy.process, track, in_microseconds(copy.start),
        in_microseconds(copy.duration), copy.bytes, name_of(site.memory));
  }
  fmt::format_to(out,
                 "\n], "
                 R"("displayTimeUnit": "ns", "otherData": {{"format": "ferry-timeline", "left_out": {}}}}})"
                 "\n",
                 timeline.left_out);
  return text;
}

}  // namespace ferry
