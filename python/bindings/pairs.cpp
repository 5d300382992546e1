#include "pairs.hpp"

#include <algorithm>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <fmt/format.h>

#include "bindings.hpp"
#include "overlaps.hpp"

namespace ferry::python {
namespace {

enum class Fate { direct, by_libraries, needless };

struct Pair {
  [[nodiscard]] bool is_read() const { return source && target; }

  std::optional<Region> source;
  std::optional<Region> target;
  Fate fate = Fate::by_libraries;
};

Pair read_pair(Reader& reader, nb::handle source, nb::handle target) {
  Pair pair{reader.read(source), reader.read(target)};
  if (!pair.source || !pair.target) return pair;
  if (is_direct(*pair.source, *pair.target)) pair.fate = Fate::direct;
  if (pair.target->writable && are_the_same(*pair.source, *pair.target)) pair.fate = Fate::needless;
  return pair;
}

/// One end of a pair.
struct Use {
  Span span;
  std::size_t index;
  bool is_target;
  bool is_dense;

  auto operator<=>(Use const&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// In the order of their memory.
std::vector<Use> uses_in(std::vector<Pair> const& pairs) {
  std::vector<Use> uses;
  uses.reserve(2 * pairs.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    auto const add = [&](std::optional<Region> const& region, bool is_target) {
      if (region && region->layout.bytes() != 0)
        uses.push_back({Span(*region), index, is_target, region->layout.is_dense()});
    };
    if (pairs[index].fate == Fate::needless) continue;
    add(pairs[index].source, false);
    add(pairs[index].target, true);
  }
  std::ranges::sort(uses);
  return uses;
}

/// Calls `meet` with two uses that overlap, of which one writes, at least once for each use that has such a partner.
template <typename Meet>
void for_each_overlap(std::vector<Use> const& uses, Meet meet) {
  // The source and the target that reach furthest so far.
  std::array<std::optional<Use>, 2> furthest;
  auto& [source, target] = furthest;
  for (auto const& use : uses) {
    for (auto& earlier : furthest) {
      if (earlier && (earlier->span.space != use.span.space || earlier->span.end <= use.span.start)) earlier.reset();
    }
    if (target) meet(*target, use);
    if (source && use.is_target) meet(*source, use);
    auto& alike = use.is_target ? target : source;
    if (!alike || alike->span.end <= use.span.end) alike = use;
  }
}

[[noreturn]] void refuse_overlap(Use const& one, Use const& other, nb::handle path_of) {
  auto const name_of = [&](Use const& use) {
    return (use.is_target ? "target" : "source") + nb::cast<std::string>(path_of(use.index));
  };
  auto const names = std::pair(name_of(one), name_of(other));
  auto const [first, second] = std::minmax(names.first, names.second);
  throw UsageError(fmt::format("{} and {} overlap in memory; copy in steps, through a new array", first, second));
}

/// Returns whether an overlap is in doubt.
bool settle_overlaps(std::vector<Pair>& pairs, nb::handle path_of) {
  bool is_in_doubt = !std::ranges::all_of(pairs, &Pair::is_read);
  for_each_overlap(uses_in(pairs), [&](Use const& earlier, Use const& later) {
    if (!earlier.is_dense || !later.is_dense) {
      is_in_doubt = true;
    } else if (earlier.is_target && later.is_target && earlier.span == later.span) {
      // A pair that isn't direct has not been checked yet.
      auto& fate = pairs[earlier.index].fate;
      is_in_doubt |= fate != Fate::direct;
      fate = Fate::needless;
    } else {
      refuse_overlap(earlier, later, path_of);
    }
  });
  return is_in_doubt;
}

}  // namespace

nb::object add_pairs(Batch& batch, nb::list const& sources, nb::list const& targets, nb::handle path_of) {
  std::vector<Pair> pairs;
  pairs.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) pairs.push_back(read_pair(batch.reader(), sources[i], targets[i]));
  // A pair whose own ends overlap is not direct.
  if (settle_overlaps(pairs, path_of) && pairs.size() > 1) return nb::none();

  nb::list others;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    auto& [source, target, fate] = pairs[i];
    if (fate == Fate::by_libraries) {
      if (source && target && batch.add_for_pytorch(*source, *target)) continue;
      others.append(nb::make_tuple(i, std::move(source), std::move(target)));
    } else if (fate == Fate::direct && source && target) {
      batch.add(*source, *target);
      if (target->is_tensor) note_change(target->owner);
    }
  }
  return others;
}

bool are_apart(std::vector<std::optional<Region>> const& sources, std::vector<std::optional<Region>> const& targets) {
  std::vector<Pair> pairs;
  pairs.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) pairs.push_back({sources[i], targets.at(i)});
  bool is_sure = std::ranges::all_of(pairs, &Pair::is_read);
  for_each_overlap(uses_in(pairs), [&](Use const& /*earlier*/, Use const& /*later*/) { is_sure = false; });
  return is_sure;
}

}  // namespace ferry::python
