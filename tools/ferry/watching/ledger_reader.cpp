#include "tools/ferry/watching/ledger_reader.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "base/strings.hpp"

namespace ferry {
namespace {

using trace::Ledger;
using trace::Sighting;

Tally tally_in(Ledger::Sum const& sum) {
  return {sum.calls, sum.bytes, Nanoseconds(static_cast<double>(sum.nanoseconds))};
}

/// Stacks that differ only further out are one site. A frame without a symbol may be a static runtime's, and then
/// only the whole stack tells sites apart.
std::vector<std::string> identity_of(CallSite const& place) {
  if (place.function.empty() && place.line == 0) return place.stack;
  return {place.stack.front()};
}

void add_to(CopySite& sum, CopySite const& part) {
  sum.copies += part.copies;
  sum.waits += part.waits;
  sum.misaligned += part.misaligned;
  if (sum.offset == 0) sum.offset = part.offset;
  for (auto const& bin : part.sizes) {
    auto place = std::ranges::lower_bound(sum.sizes, bin.from, {}, &SizeBin::from);
    if (place == sum.sizes.end() || place->from != bin.from) place = sum.sizes.insert(place, {bin.from});
    place->copies += bin.copies;
  }
}

/// The stack that stands for a site is the one through which most bytes went.
std::vector<CopySite> merged(std::vector<CopySite> parts) {
  std::ranges::stable_sort(parts, std::greater(), [](CopySite const& part) { return part.copies.bytes; });
  std::map<std::tuple<std::vector<std::string>, CopyDirection, CopyMemory, TracedDevice>, std::size_t> places;
  std::vector<CopySite> sites;
  for (auto& part : parts) {
    auto const [place, is_new] =
        places.try_emplace({identity_of(part.place), part.direction, part.memory, part.device}, sites.size());
    if (is_new) {
      sites.push_back(std::move(part));
    } else {
      add_to(sites[place->second], part);
    }
  }
  std::ranges::stable_sort(sites, std::greater(), [](CopySite const& site) { return site.copies.time; });
  return sites;
}

std::vector<PinningSite> merged(std::vector<PinningSite> const& parts) {
  std::map<std::vector<std::string>, PinningSite> sums;
  for (auto const& part : parts) {
    auto& sum = sums.try_emplace(identity_of(part.place), PinningSite{part.place}).first->second;
    sum.allocations += part.allocations;
    sum.freed += part.freed;
  }
  std::vector<PinningSite> sites;
  sites.reserve(sums.size());
  for (auto& [identity, site] : sums) sites.push_back(std::move(site));
  return sites;
}

/// The program could have written anything there.
bool is_valid(trace::SiteKey key) {
  return static_cast<std::size_t>(key.direction) < names<CopyDirection>.size() &&
         static_cast<std::size_t>(key.memory) < names<CopyMemory>.size();
}

}  // namespace

std::span<Ledger::Site const> LedgerReader::sites() const {
  return std::span(ledger_.sites).first(std::min<std::size_t>(ledger_.site_count + 1, ledger_.sites.size()));
}

CallSite const& LedgerReader::place_of(trace::TextId stack) {
  auto& place = places_[stack];
  if (place.stack.empty()) place = call_site_of(trace::decode_stack(ledger_.text(stack)), symbols_);
  return place;
}

CopySite LedgerReader::copy_site(Ledger::Site const& site) {
  auto const key = site.whose();
  if (!is_valid(key)) return {};
  CopySite copies{place_of(key.stack), key.direction, key.memory};
  auto const device = ledger_.text(key.device);
  if (auto const colon = device.find(':'); colon != std::string_view::npos) {
    copies.device = {std::string(device.substr(0, colon)), std::string(trim(device.substr(colon + 1)))};
  }
  for (std::size_t bits = 0; bits < site.sizes.size(); ++bits) {
    auto const bin = tally_in(site.sizes[bits]);
    if (bin.calls == 0) continue;
    copies.sizes.push_back({(std::uint64_t{1} << bits) / 2, bin});
    copies.copies += bin;
  }
  copies.waits = site.waits;
  copies.misaligned = tally_in(site.misaligned);
  copies.offset = site.offset;
  return copies;
}

void LedgerReader::add_sites(Trace& trace) {
  std::vector<CopySite> copies;
  std::vector<PinningSite> pinnings;
  for (auto const& site : sites()) {
    if (site.whose().pinning) {
      pinnings.push_back({place_of(site.whose().stack), tally_in(site.sizes.front()), site.freed});
    } else if (auto read = copy_site(site); &site == sites().data()) {
      trace.dropped += read.copies.calls;
    } else if (read.copies.calls != 0) {
      copies.push_back(std::move(read));
    }
  }
  trace.sites = merged(std::move(copies));
  trace.pinnings = merged(pinnings);
}

void LedgerReader::add_sightings(Trace& trace) const {
  auto const add = [&](std::vector<std::string>& list, Sighting sighting, std::string text) {
    if (ledger_.has(sighting)) list.push_back(std::move(text));
  };
  add(trace.watched, Sighting::cuda, "cuda");
  add(trace.watched, Sighting::opencl, "opencl");
  add(trace.unwatched, Sighting::no_cupti,
      "CUDA could not be watched, as CUPTI was not found. Install it from the CUDA Toolkit or PyPI, and name its "
      "libcupti.so in FERRY_CUPTI");
  add(trace.unwatched, Sighting::other_profiler, "CUDA could not be watched, as another profiler has CUPTI");
  add(trace.unwatched, Sighting::cupti_failed,
      "CUDA could not be watched, as CUPTI refused to start. It must not be newer than the driver; FERRY_CUPTI names "
      "another");
  add(trace.unwatched, Sighting::cuda_unwatched,
      "CUDA could not be watched, as its driver never called Ferry. Another profiler has CUDA_INJECTION64_PATH, or "
      "this Ferry was built without CUPTI's headers");
  add(trace.unwatched, Sighting::opencl_unwatched,
      fmt::format("OpenCL could not be watched, as its calls went past Ferry's layer. {}", no_layers_advice));
  add(trace.unwatched, Sighting::opencl_extension,
      "the program asked for an OpenCL extension's own copy, which no layer can watch");
  add(trace.notes, Sighting::host_buffers,
      "The program has OpenCL memory on the host. What a map or a kernel moves of that is no copy, and is not "
      "counted.");
}

void LedgerReader::fill(Trace& trace) {
  // Read first: a call leaves this count only after it has entered a site's.
  auto const awaited = static_cast<std::uint64_t>(std::max<std::int64_t>(ledger_.awaited, 0));
  trace.dropped = awaited + ledger_.dropped;
  add_sites(trace);
  add_sightings(trace);
  trace.untimed = ledger_.untimed;
  if (std::ranges::any_of(trace.sites, [](CopySite const& site) { return site.place.stack.empty(); })) {
    trace.notes.push_back(fmt::format("A site is unknown where its call was not seen, or after {} different stacks.",
                                      Ledger::most_stacks));
  }
}

CopyTimeline LedgerReader::timeline(Instant start) {
  CopyTimeline timeline;
  for (auto const& site : sites()) timeline.sites.push_back(copy_site(site));
  std::uint64_t const count = ledger_.event_count;
  for (auto const& event : std::span(ledger_.events).first(std::min<std::size_t>(count, Ledger::most_events))) {
    if (event.process == 0 || event.site >= timeline.sites.size()) continue;
    timeline.copies.push_back(
        {event.site, event.process, event.bytes, std::max(event.start - start, Instant{}), event.duration});
  }
  timeline.left_out = count - timeline.copies.size() + ledger_.untimed;
  return timeline;
}

}  // namespace ferry
