#include "analysis/trace/findings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/trace/remedies.hpp"
#include "base/quantity.hpp"
#include "base/strings.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t small_below = 64 * KiB;
constexpr std::uint64_t many_copies = 32;
constexpr std::uint64_t many_pinnings = 8;
/// A smaller difference between two measured ways may be noise.
constexpr double least_gain = 0.1;
constexpr double clearly_slower = 1.5;
/// Of the run's time.
constexpr double worth_a_warning = 0.01;
constexpr double minor_share = 0.05;
/// Transfer's first large copy pins its memory and starts its threads.
constexpr std::chrono::milliseconds transfers_start{20};

using Price = std::optional<Nanoseconds>;

/// Prices one site's copies.
class SitePrices {
 public:
  SitePrices(CopySite const& site, MeasureCopy const& measure) : site_(site), measure_(measure) {}

  [[nodiscard]] Price of(Tally const& copies, CopyManner manner, std::uint64_t offset = 0) const {
    return price_of(copies, {site_.device, site_.direction, site_.memory, manner, offset}, measure_);
  }

  [[nodiscard]] Price from_pinned(Tally const& copies) const {
    return price_of(copies, {site_.device, site_.direction, CopyMemory::pinned}, measure_);
  }

  [[nodiscard]] Price from_pageable(Tally const& copies, CopyManner manner) const {
    return price_of(copies, {site_.device, site_.direction, CopyMemory::pageable, manner}, measure_);
  }

  /// With as many waits as the site makes. The device's clock misses most of what a small copy costs.
  [[nodiscard]] Price as_made(Tally const& copies) const {
    auto const plain = of(copies, CopyManner::plain);
    auto const queued = of(copies, CopyManner::queued);
    if (!plain || !queued) return std::nullopt;
    auto const waited = static_cast<double>(site_.waits) / static_cast<double>(site_.copies.calls);
    return std::max(copies.time, *plain * waited + *queued * (1 - waited));
  }

 private:
  CopySite const& site_;
  MeasureCopy const& measure_;
};

Tally copies_from(CopySite const& site, std::uint64_t least, std::uint64_t below = ~std::uint64_t{0}) {
  Tally sum;
  for (auto const& bin : site.sizes) {
    if (bin.from >= least && bin.from < below) sum += bin.copies;
  }
  return sum;
}

bool is_ferrys(CallSite const& place) { return place.copier == "ferry"; }

bool gains(Nanoseconds before, Nanoseconds after) { return after < before * (1 - least_gain); }

/// "40 uploads".
std::string copies_text(CopySite const& site, std::uint64_t calls) {
  if (site.direction == CopyDirection::device) return counted(calls, "device copy", "device copies");
  if (site.direction == CopyDirection::peer) return counted(calls, "peer copy", "peer copies");
  return counted(calls, std::string(name_of(site.direction)));
}

TraceFinding finding_at(CopySite const& site, FindingCode code, std::string const& what, std::string advice) {
  auto const& place = site.place;
  bool const names_library = is_inside_library(place) && place.name().find(" of " + place.library) == std::string::npos;
  auto const where = names_library ? fmt::format("{}, inside {},", place.name(), place.library) : place.name();
  return {code, Severity::info, fmt::format("{} {}", where, what), std::move(advice), site.device.name};
}

/// Ends the message with what `remedy` would do. Where that gains nothing, there is no finding.
std::optional<TraceFinding> priced(TraceFinding finding, Price before, Price after, std::string const& remedy) {
  if (!before || !after) {
    finding.message += '.';
    return finding;
  }
  if (!gains(*before, *after)) return std::nullopt;
  finding.message += fmt::format("; {} would take {}.", remedy, format_time(*after));
  finding.saving = *before - *after;
  return finding;
}

/// For a remedy that needs a change to the line.
std::optional<TraceFinding> priced_change(CallSite const& place, TraceFinding finding, Price before, Price after,
                                          std::string const& remedy) {
  if (!is_inside_library(place)) return priced(std::move(finding), before, after, remedy);
  if (before && after && !gains(*before, *after)) return std::nullopt;
  finding.advice = advice_inside_library(place);
  return priced(std::move(finding), std::nullopt, std::nullopt, remedy);
}

Price with_cost(Price price, Remedy const& remedy, Tally const& copies, Nanoseconds once = {}) {
  if (!price) return std::nullopt;
  return *price + remedy.cost_for_each * static_cast<double>(copies.calls) + once;
}

/// "uploads 3 GiB from".
std::string amount_text(CopySite const& site, Tally const& copies) {
  return fmt::format("{}s {} {}", name_of(site.direction), format_rough_size(copies.bytes),
                     site.direction == CopyDirection::upload ? "from" : "to");
}

std::optional<TraceFinding> find_pageable(CopySite const& site, SitePrices const& prices) {
  if (site.memory != CopyMemory::pageable) return std::nullopt;
  bool const skips_least = is_inside_library(site.place) && has_uploads_that_boost_leaves(site);
  auto const large_from = skips_least ? 2 * boosted_from : boosted_from;
  auto const middling = copies_from(site, small_below, large_from);
  auto const large = copies_from(site, large_from);
  bool const suits_transfer = large.bytes >= middling.bytes;
  auto const& copies = suits_transfer ? large : middling;
  if (copies.calls == 0) return std::nullopt;

  auto const plain = prices.of(copies, CopyManner::plain);
  auto const after = suits_transfer ? prices.of(copies, CopyManner::tuned) : prices.from_pinned(copies);
  // Where both ways are alike, the program's longer time has another cause, such as memory that is new.
  if (plain && after && !gains(*plain, *after)) return std::nullopt;

  auto const what = fmt::format("{} pageable memory in {}", amount_text(site, copies), format_time(copies.time));
  auto const remedy = suits_transfer ? for_large_pageable(site)
                                     : Remedy{"pinned memory", "Keep that data in pinned memory, allocated once."};
  auto finding = finding_at(site, FindingCode::pageable, what, remedy.advice);
  if (!suits_transfer) return priced_change(site.place, std::move(finding), copies.time, after, remedy.name);
  return priced(std::move(finding), copies.time, with_cost(after, remedy, copies, transfers_start), remedy.name);
}

/// The trace sees only the pinned half of such a copy, so it is a guess. The whole takes about as long as the driver's,
/// which does the same.
std::optional<TraceFinding> find_staged(CopySite const& site, SitePrices const& prices, std::string_view library) {
  auto const copies = copies_from(site, boosted_from);
  if (library.empty() || copies.calls == 0) return std::nullopt;

  auto const before = prices.from_pageable(copies, CopyManner::plain);
  auto const remedy = for_staged(site, library);
  auto const after = with_cost(prices.from_pageable(copies, CopyManner::tuned), remedy, copies, transfers_start);
  auto what = fmt::format("{} what is probably pageable memory, which {} stages on one thread",
                          amount_text(site, copies), library);
  if (before) what += fmt::format(" in about {}", format_time(*before));
  return priced_change(site.place, finding_at(site, FindingCode::pageable, what, remedy.advice), before, after,
                       remedy.name);
}

std::optional<TraceFinding> find_small(CopySite const& site, SitePrices const& prices) {
  auto const copies = copies_from(site, 0, small_below);
  if (copies.calls < many_copies) return std::nullopt;

  auto const remedy = for_small(site, copies);
  auto const before = prices.as_made(copies);
  auto const after = with_cost(prices.of({.calls = 1, .bytes = copies.bytes}, CopyManner::plain), remedy, copies);
  auto const what = fmt::format("makes {} of about {}, which take {}", copies_text(site, copies.calls),
                                format_rough_size(copies.mean_size()), format_time(before.value_or(copies.time)));
  return priced_change(site.place, finding_at(site, FindingCode::small_transfer, what, remedy.advice), before, after,
                       remedy.name);
}

std::optional<TraceFinding> find_misaligned(CopySite const& site, SitePrices const& prices) {
  auto const& copies = site.misaligned;
  if (copies.calls == 0) return std::nullopt;

  auto const off = prices.of(copies, CopyManner::plain, site.offset);
  auto const aligned = prices.of(copies, CopyManner::plain);
  bool const costs = off && aligned && *off > *aligned * clearly_slower;
  // That is how malloc aligns, so nearly every program would have this finding.
  if (site.offset % 16 == 0 && !costs) return std::nullopt;

  Price after;
  if (off && aligned) after = copies.time * (*aligned / *off);
  auto const what = fmt::format("copies {} at {} past a 64-byte boundary in {}", format_rough_size(copies.bytes),
                                counted(site.offset, "byte"), format_time(copies.time));
  return priced_change(
      site.place,
      finding_at(site, FindingCode::misaligned, what, "Start both ends of the copy at a multiple of 64 bytes."),
      copies.time, after, "aligned copies");
}

std::optional<TraceFinding> find_waits(CopySite const& site, SitePrices const& prices) {
  if (site.waits < many_copies || site.waits < site.copies.calls / 2) return std::nullopt;
  // The program needs each of those at once.
  if (fetches_scalars(site, copies_from(site, 0, small_below))) return std::nullopt;

  // A wait costs the same at any size, and shows best on a small copy.
  Tally const probes{.calls = site.waits, .bytes = site.waits * KiB};
  auto const plain = prices.of(probes, CopyManner::plain);
  auto const queued = prices.of(probes, CopyManner::queued);
  auto before = site.copies.time;
  Price after;
  if (plain && queued) {
    auto const lost = *plain - *queued;
    before = std::max(before + lost, *plain);
    after = before - lost;
  }
  auto const what =
      fmt::format("waits after each of {}, which take {}", copies_text(site, site.waits), format_time(before));
  std::string const how =
      site.place.python ? "asynchronous calls (in PyTorch, `non_blocking=True`)" : "asynchronous calls";
  return priced_change(
      site.place,
      finding_at(site, FindingCode::wait_after_copy, what,
                 fmt::format("Where the host needn't wait, queue them with {} and pinned memory, and wait once.", how)),
      before, after, "the same copies with one wait");
}

std::optional<TraceFinding> find_pinning(PinningSite const& site) {
  // A pool that only grows is the remedy, not the fault.
  if (site.freed < many_pinnings || site.freed < site.allocations.calls / 2) return std::nullopt;

  auto const& allocations = site.allocations;
  TraceFinding const finding{
      FindingCode::repeated_pinning, Severity::info,
      fmt::format("{} pins about {} and frees it, {} times, in {}", site.place.name(),
                  format_rough_size(allocations.mean_size()), site.freed, format_time(allocations.time)),
      site.place.python ? "Allocate pinned memory once, and use it again."
                        : "Allocate pinned memory once, or take it from a `ferry::PinnedPool`."};
  auto const kept = static_cast<double>(std::max(allocations.calls, site.freed) - site.freed + 1);
  return priced_change(site.place, finding, allocations.time,
                       allocations.time * kept / static_cast<double>(allocations.calls), "doing so once");
}

/// What a site costs the program. The device's clock alone would make many small copies look free.
Nanoseconds cost_of(CopySite const& site, SitePrices const& prices, bool is_staged) {
  constexpr double usual_staging = 6;
  if (is_staged) return prices.from_pageable(site.copies, CopyManner::plain).value_or(site.copies.time * usual_staging);
  auto const small = copies_from(site, 0, small_below);
  if (small.calls < many_copies) return site.copies.time;
  constexpr Nanoseconds usual_call{10'000};
  auto const unpriced = std::max(small.time, usual_call * static_cast<double>(small.calls));
  return site.copies.time - small.time + prices.as_made(small).value_or(unpriced);
}

std::optional<TraceFinding> find_minor(Trace const& trace, Nanoseconds cost) {
  bool const saw_all = trace.unwatched.empty() && trace.dropped == 0;
  bool const timed_most = trace.untimed <= trace.total().calls / 4;
  if (!saw_all || !timed_most || trace.sites.empty() || cost >= trace.run_time * minor_share) return std::nullopt;
  return TraceFinding{FindingCode::minor_copies, Severity::info,
                      fmt::format("Copies are a small part of this run: {} of {}, or {}.", format_time(cost),
                                  format_time(trace.run_time), format_percent(cost / trace.run_time)),
                      "Faster copies would gain little. Look elsewhere first."};
}

}  // namespace

std::vector<TraceFinding> findings_in(Trace const& trace, MeasureCopy const& measure) {
  std::vector<TraceFinding> findings;
  auto const add = [&](std::optional<TraceFinding> finding) {
    if (!finding) return;
    if (finding->saving > trace.run_time * worth_a_warning) finding->severity = Severity::warn;
    findings.push_back(std::move(*finding));
  };

  Nanoseconds cost{};
  for (auto const& site : trace.sites) {
    SitePrices const prices(site, measure);
    auto const staged_by = staging_library(site, trace);
    cost += cost_of(site, prices, !staged_by.empty());
    if (is_ferrys(site.place)) continue;
    add(find_staged(site, prices, staged_by));
    for (auto const find : {find_pageable, find_small, find_misaligned, find_waits}) add(find(site, prices));
  }
  for (auto const& site : trace.pinnings) {
    if (!is_ferrys(site.place)) add(find_pinning(site));
    cost += site.allocations.time;
  }
  std::ranges::stable_sort(findings, std::greater(), &TraceFinding::saving);
  if (std::ranges::count(findings, Severity::warn, &TraceFinding::severity) == 0) add(find_minor(trace, cost));
  return findings;
}

}  // namespace ferry
