// What a burn-in shows.

#include <algorithm>

#include <fmt/format.h>

#include "analysis/doctor/checks.hpp"
#include "base/quantity.hpp"
#include "results/burn_in.hpp"

namespace ferry::check {
namespace {

using Spans = std::vector<LoadSpan>;

/// From the period in which rounds were quickest, which no stall has touched.
Seconds stall_limit(Spans const& spans) {
  std::optional<Seconds> usual;
  for (auto const& span : spans) {
    if (span.progress.rounds == 0) continue;
    auto const mean = span.loaded_time() / static_cast<double>(span.progress.rounds);
    usual = std::min(usual.value_or(mean), mean);
  }
  auto const round = usual.value_or(Seconds{});
  return std::clamp(threshold::stall_to_usual * round, threshold::stall, round + threshold::sure_stall);
}

struct Stalls {
  Load load{};
  std::uint64_t count = 0;
  Seconds longest{};
  Seconds longest_ended{};
};

/// One that spans several periods shows in each of them.
Stalls stalls_in(Spans const& spans, Load load) {
  Stalls stalls{load};
  auto const limit = stall_limit(spans);
  bool stalled = false;
  for (auto const& span : spans) {
    auto const longest = span.progress.longest_round;
    if (longest > limit && !stalled) ++stalls.count;
    stalled = longest > limit;
    if (!stalled || longest <= stalls.longest) continue;
    stalls.longest = longest;
    stalls.longest_ended = span.end;
  }
  return stalls;
}

void report_stalls(Stalls const& stalls, Assessment& assessment) {
  auto const others = stalls.count > 1 ? fmt::format(" It stalled at least {} times.", stalls.count) : "";
  assessment.report(
      HealthCheck::endurance,
      {.code = FindingCode::stall,
       .severity = Severity::warn,
       .message =
           fmt::format("The {} load stood still for {}, until about {} into the burn-in.{}", name_of(stalls.load),
                       format_duration(stalls.longest), format_duration(stalls.longest_ended), others),
       .advice = "See dmesg at that time for a reset of the GPU or the link. If all devices stalled together, the host "
                 "or this process was paused.",
       .cost = 1});
}

/// Joins spans, in the order given, into stretches of about `length`. What is left over is dropped.
Spans join_spans(Spans const& spans, Seconds length) {
  Spans stretches;
  Seconds time{};
  Seconds end{};
  double amount = 0;
  for (auto const& span : spans) {
    time += span.loaded_time();
    end = std::max(end, span.end);
    amount += span.progress.amount;
    // Rounding must not cost the last one.
    if (time < 0.95 * length) continue;
    stretches.push_back({end - time, end, {.amount = amount}});
    time = {};
    amount = 0;
  }
  return stretches;
}

/// About twelve stretches of one length, without the periods of a stall or of steps. The last ends with the run.
Spans stretches_of(Spans spans) {
  constexpr double most_stretches = 12;
  if (spans.empty()) return {};
  auto const length = std::max(threshold::shortest_stretch, spans.back().end / most_stretches);
  auto const limit = stall_limit(spans);
  std::erase_if(spans, [&](LoadSpan const& span) { return span.progress.longest_round > limit || span.is_stepping; });
  auto stretches = join_spans(spans, length);
  std::ranges::reverse(spans);
  if (auto const from_the_end = join_spans(spans, length); !from_the_end.empty())
    stretches.push_back(from_the_end.front());
  return stretches;
}

/// Returns whether there is one.
bool check_decline(Spans const& spans, Load load, Assessment& assessment) {
  auto const stretches = stretches_of(spans);
  if (stretches.empty()) return false;
  auto const first = stretches.front().rate();
  auto const worst = std::ranges::min(stretches, {}, &LoadSpan::rate);
  if (worst.rate() >= threshold::decline * first) return false;
  bool const recovered = stretches.back().rate() >= threshold::decline * first;
  assessment.report(
      HealthCheck::endurance,
      {.code = FindingCode::decline,
       .severity = Severity::warn,
       .message =
           fmt::format("The {} load fell from {} to {} {} by {} into the burn-in{}.", name_of(load),
                       format_figure(first), format_figure(worst.rate()), load == Load::arithmetic ? "GOP/s" : "GB/s",
                       format_duration(worst.end), recovered ? ", and recovered" : ""),
       .advice = "See the temperature, power and clocks beside it, in the charts of --output burn-in.html.",
       .cost = 1 - worst.rate() / first});
  return true;
}

Severity severity_of_throttling(std::string const& cause, double share_of_time, bool declined) {
  if (cause == power_limit) return Severity::info;
  return cause != heat || declined || share_of_time >= threshold::hot_for_long ? Severity::fail : Severity::warn;
}

void check_throttling(BurnIn const& burn_in, bool declined, Assessment& assessment) {
  std::map<std::string, Seconds> times;
  Seconds start{};
  for (auto const& period : burn_in.periods) {
    for (auto const& cause : period.throttling) times[cause] += period.end - start;
    start = period.end;
  }
  for (auto const& [cause, time] : times) {
    bool const usual = cause == power_limit;
    assessment.report(HealthCheck::endurance,
                      {FindingCode::throttled, severity_of_throttling(cause, time / elapsed_in(burn_in), declined),
                       fmt::format("The GPU was slowed by {} in {} of the burn-in.", cause,
                                   format_percent(time / elapsed_in(burn_in))),
                       usual ? "Nothing: a full load is meant to reach it." : see_cooling});
  }
}

void check_each_load_ran(BurnIn const& burn_in, Assessment& assessment) {
  for (auto const load : {Load::link, Load::memory, Load::arithmetic}) {
    auto const has_rounds = [](LoadSpan const& span) { return span.progress.rounds != 0; };
    if (burn_in.skipped.contains(load) || std::ranges::any_of(spans_of(burn_in, load), has_rounds)) continue;
    assessment.advise(not_judged(FindingCode::not_measured,
                                 fmt::format("The burn-in's {} load ended no round.", name_of(load)),
                                 "Run it for longer."));
  }
}

void check_coverage(BurnIn const& burn_in, DeviceInfo const& device, Assessment& assessment) {
  for (auto const& doubt : burn_in.doubts) {
    assessment.advise(not_judged(FindingCode::not_measured, fmt::format("The burn-in gave no verdict {}.", doubt),
                                 "Remove that cause, and run it again."));
  }
  auto const note = [&](std::string message, std::string advice) {
    assessment.advise({FindingCode::partly_tested, Severity::info, std::move(message), std::move(advice)});
  };
  if (!burn_in.memory_bounded_by.empty() && device.kind == DeviceKind::gpu) {
    note(fmt::format("The burn-in took only {} of its memory, since {}.", format_rough_size(burn_in.memory_bytes),
                     burn_in.memory_bounded_by),
         "Run it on an idle GPU to test all.");
  }
  if (!is_thorough(burn_in) || !burn_in.finished) return;
  if (burn_in.pattern_cycles == 0) note("The burn-in was too short for every kind of pattern.", "Run it for longer.");
  if (device.vendor.starts_with("NVIDIA") && !device.hardware.xids) {
    note("Ferry could not listen for Xid events.", "See dmesg for them.");
  }
}

void check_ending(BurnIn const& burn_in, Assessment& assessment) {
  auto const elapsed = format_duration(elapsed_in(burn_in));
  for (auto const& [load, reason] : burn_in.skipped) {
    assessment.advise(not_judged(FindingCode::not_measured,
                                 fmt::format("The burn-in had no {} load: {}.", name_of(load), reason),
                                 "Remove that cause, and run it again."));
  }
  if (!burn_in.failure.empty()) {
    Finding const failure{.code = FindingCode::case_failed,
                          .severity = Severity::fail,
                          .message = fmt::format("The burn-in failed after {}: {}", elapsed, burn_in.failure),
                          .advice = take_out_of_service,
                          .cost = 1};
    assessment.report(HealthCheck::data, failure);
    assessment.report(HealthCheck::endurance, failure);
  } else if (!burn_in.finished || elapsed_in(burn_in) < burn_in.planned) {
    assessment.advise(not_judged(
        FindingCode::cut_short,
        fmt::format("The burn-in has covered {} of {}, with no wrong byte.", elapsed, format_duration(burn_in.planned)),
        "Only a whole one can pass."));
  } else {
    check_each_load_ran(burn_in, assessment);
  }
}

}  // namespace

void endurance(BurnIn const& burn_in, DeviceInfo const& device, Assessment& assessment) {
  check_ending(burn_in, assessment);
  check_coverage(burn_in, device, assessment);
  if (burn_in.periods.empty()) return;
  assessment.hold(HealthCheck::endurance);
  Stalls worst;
  bool declined = false;
  for (auto const load : {Load::link, Load::memory, Load::arithmetic}) {
    auto const spans = spans_of(burn_in, load);
    if (auto const stalls = stalls_in(spans, load); stalls.longest > worst.longest) worst = stalls;
    declined |= check_decline(spans, load, assessment);
  }
  if (worst.count != 0) report_stalls(worst, assessment);
  check_throttling(burn_in, declined, assessment);
}

}  // namespace ferry::check
