#include "report/scorecard/scorecard_sentences.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "report/drawing/wording.hpp"

namespace ferry {
namespace {

constexpr std::size_t most_named_in_a_sentence = 3;

using DeviceNumbers = std::vector<std::size_t>;

/// The kinds of work that some devices suit.
struct Suitability {
  DeviceNumbers devices;
  std::vector<std::string> work{};
  std::size_t rows = 0;
};

std::string labels_of(std::vector<std::string_view> const& figures) {
  return join_given({figures.begin(), figures.end()}, ", ");
}

/// It names the rows where they are only a part of that work.
std::string work_of(Scorecard::Strength const& strength) {
  constexpr auto kinds = std::to_array(
      {"large transfers", "many small operations", "work bound by memory", "chasing pointers", "data that fits a cache",
       "arithmetic", "work bound by matrix units", "matrix work on the least energy", "copies between GPUs"});
  std::string kind = kinds.at(static_cast<std::size_t>(strength.workload));
  if (strength.whole) return kind;
  auto figures = strength.figures;
  // The kind of work has said it.
  if (strength.workload == Workload::matrix) {
    for (auto& figure : figures) figure.remove_prefix(figure.find(' ') + 1);
  }
  return fmt::format("{} ({})", kind, labels_of(figures));
}

/// Those that lead in the most rows come first.
std::vector<Suitability> suitabilities(Scorecard const& card) {
  std::vector<Suitability> all;
  for (auto const& strength : card.strengths) {
    if (all.empty() || all.back().devices != strength.devices) all.push_back({strength.devices});
    all.back().work.push_back(work_of(strength));
    all.back().rows += strength.figures.size();
  }
  std::ranges::stable_sort(all, std::greater{}, &Suitability::rows);
  return all;
}

std::string ids_of(DeviceNumbers const& devices, Scorecard const& card) {
  std::vector<std::string> ids;
  for (auto const device : devices) ids.push_back(card.devices[device].id);
  if (ids.size() > most_named_in_a_sentence) {
    ids.resize(most_named_in_a_sentence - 1);
    ids.push_back(fmt::format("{} more", devices.size() - ids.size()));
  }
  return join_with_and(ids);
}

std::string clause_on(Suitability const& suitability, Scorecard const& card) {
  auto const& devices = suitability.devices;
  DeviceNumbers others;
  for (std::size_t device = 0; device < card.devices.size(); ++device) {
    if (!std::ranges::binary_search(devices, device)) others.push_back(device);
  }
  bool const by_exception = devices.size() > most_named_in_a_sentence && others.size() <= most_named_in_a_sentence;
  return fmt::format("{} best {} {}", by_exception ? "All but " + ids_of(others, card) : ids_of(devices, card),
                     devices.size() == 1 ? "suits" : "suit", join_with_and(suitability.work));
}

bool is_fully_judged(ScoreRow const& row) {
  using enum ScoreRow::Outcome;
  return !row.partial && (row.outcome == ranked || row.outcome == uncontested || row.outcome == stated);
}

/// What the row's shares are of, and what to expect there.
std::string_view meaning_of_share(ScoreRow const& row) {
  if (row.workload == Workload::transfers) return "of what the link carries, where 72 to 91% is healthy";
  if (row.workload == Workload::streaming) return "of the memory's peak, where 60% or more is healthy";
  if (row.workload == Workload::arithmetic)
    return "of the peak of arithmetic at the boost clock, where 80% or more is healthy";
  return "of the matrix units' dense peak at the boost clock, which a chip at its power limit can't hold";
}

std::string say_shares(Scorecard const& card) {
  std::vector<std::string> meanings;
  for (auto const& row : card.rows) {
    if (std::ranges::none_of(row.scores, [](Score const& score) { return score.share.has_value(); })) continue;
    std::string const meaning(meaning_of_share(row));
    if (std::ranges::count(meanings, meaning) == 0) meanings.push_back(meaning);
  }
  return meanings.empty() ? "" : fmt::format("A percentage is the figure's share {}.", join_given(meanings, "; "));
}

std::string say_clocks(Scorecard const& card) {
  std::map<Clock, std::vector<std::string_view>> by_clock;
  for (auto const& row : card.rows) {
    if (row.outcome != ScoreRow::Outcome::stated) by_clock[row.clock].push_back(row.figure);
  }
  if (by_clock.size() == 1) return fmt::format("All are on the {}'s clock.", to_string(by_clock.begin()->first));
  auto const fewer = by_clock[Clock::host].size() <= by_clock[Clock::device].size() ? Clock::host : Clock::device;
  return fmt::format("On the {}'s clock: {}; the rest are on the {}'s.", to_string(fewer), labels_of(by_clock[fewer]),
                     to_string(fewer == Clock::host ? Clock::device : Clock::host));
}

void add_twins(Document& document, Scorecard const& card, bool same_hardware, std::string_view meaning) {
  std::map<std::size_t, DeviceNumbers> groups;
  for (auto const& twins : card.twins) {
    if (twins.same_hardware != same_hardware) continue;
    groups.try_emplace(twins.first, DeviceNumbers{twins.first}).first->second.push_back(twins.second);
  }
  if (groups.empty()) return;
  auto const more = groups.size() > 1 ? " So are others." : "";
  document.emplace_back(
      doc::Paragraph{fmt::format("{} are {}.{}", ids_of(groups.begin()->second, card), meaning, more)});
}

}  // namespace

std::string say_what_suits(Scorecard const& card) {
  auto const all = suitabilities(card);
  std::string const rows = std::ranges::all_of(card.rows, is_fully_judged) ? "any row" : "a row that ranks them all";
  if (all.empty()) return "No device has a clear lead in " + rows + ". These figures can't say which suits which work.";

  std::vector<std::string> others;
  for (std::size_t i = 1; i < all.size(); ++i) others.push_back(clause_on(all[i], card));
  if (others.empty()) others.push_back("No other device has a clear lead in " + rows);
  return fmt::format("{}. {}.", clause_on(all.front(), card), join_given(others, "; "));
}

Document qualify(Scorecard const& card) {
  Document document;
  if (auto const shares = say_shares(card); !shares.empty()) document.emplace_back(doc::Paragraph{shares});
  bool const any_ranked = std::ranges::count(card.rows, ScoreRow::Outcome::ranked, &ScoreRow::outcome) != 0;
  std::string const leads =
      "A lead is that of the best over the next, and its range covers a second run. A difference that a second run "
      "could undo is a tie.";
  document.emplace_back(doc::Paragraph{join_given({any_ranked ? leads : "", say_clocks(card)}, " ")});
  add_twins(document, card, true, "one device, so the driver or the run makes their differences");
  add_twins(document, card, false, "of one model; ferry doctor tells whether one is too slow");
  if (!card.unmeasured.empty())
    document.emplace_back(doc::Paragraph{fmt::format("No figures for: {}.", labels_of(card.unmeasured))});
  return document;
}

}  // namespace ferry
