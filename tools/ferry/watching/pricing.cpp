#include "tools/ferry/watching/pricing.hpp"

#include <unistd.h>

#include <fmt/format.h>

#include "analysis/trace/findings.hpp"
#include "base/thrown.hpp"
#include "common/shared_memory.hpp"
#include "suites/copy_pricer.hpp"
#include "tools/ferry/watching/child.hpp"

namespace ferry {
namespace {

constexpr unsigned most_pricing_seconds = 30;

/// From the child, in the order in which it was asked.
struct Answers {
  std::size_t count;
  std::array<double, 4096> nanoseconds;  ///< 0 where there is none
  std::array<char, 512> problem;         ///< the first
};

/// Asks `answer` once for each query that can be measured. Given the same answers, it asks in the same order.
std::vector<TraceFinding> findings_by(Trace const& trace, std::function<double(PriceQuery const&)> const& answer) {
  std::map<PriceQuery, double> known;
  return findings_in(trace, [&](PriceQuery const& query) -> std::optional<Nanoseconds> {
    auto const [entry, is_new] = known.try_emplace(query);
    if (is_new && suites::CopyPricer::can_measure(query)) entry->second = answer(query);
    return entry->second > 0 ? std::optional(Nanoseconds(entry->second)) : std::nullopt;
  });
}

int measure_answers(Trace const& trace, Answers& answers) {
  alarm(most_pricing_seconds);
  suites::CopyPricer pricer;
  findings_by(trace, [&](PriceQuery const& query) {
    auto& time = answers.nanoseconds.at(answers.count);
    try {
      time = pricer.measure(query).count();
    } catch (std::exception const&) {
      if (answers.problem.front() == '\0') describe_thrown().copy(answers.problem.data(), answers.problem.size() - 1);
    }
    ++answers.count;
    return time;
  });
  return 0;
}

}  // namespace

void add_unpriced_findings(Trace& trace) {
  trace.findings = findings_by(trace, [](PriceQuery const&) { return 0.0; });
}

void add_priced_findings(Trace& trace) {
  trace::SharedMemory const shared(sizeof(Answers));
  auto& answers = *static_cast<Answers*>(shared.data());
  auto const end = ChildProcess([&] { return measure_answers(trace, answers); }).wait();

  std::size_t next = 0;
  trace.findings = findings_by(
      trace, [&](PriceQuery const&) { return next < answers.count ? answers.nanoseconds.at(next++) : 0.0; });

  std::string problem = answers.problem.data();
  if (end.code != 0) problem = fmt::format("measuring ended with code {}", end.code);
  if (end.signal == SIGALRM) problem = fmt::format("measuring took more than {} s", most_pricing_seconds);
  if (!problem.empty()) trace.notes.push_back(fmt::format("Some findings have no price: {}.", problem));
}

}  // namespace ferry
