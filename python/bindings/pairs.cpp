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

class OverlapCheck {
 public:
  OverlapCheck(std::vector<Pair>& pairs, nb::handle path_of) : pairs_(pairs), path_of_(path_of) {
    // The source and the target that reach furthest so far.
    std::array<std::optional<Use>, 2> furthest;
    auto& [source, target] = furthest;
    for (auto const& use : uses_in(pairs)) {
      for (auto& earlier : furthest) {
        if (earlier && (earlier->span.space != use.span.space || earlier->span.end <= use.span.start)) earlier.reset();
      }
      if (target) meet(*target, use);
      if (source && use.is_target) meet(*source, use);
      auto& alike = use.is_target ? target : source;
      if (!alike || alike->span.end <= use.span.end) alike = use;
    }
  }

  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }

 private:
  void meet(Use const& earlier, Use const& later) {
    if (!earlier.is_dense || !later.is_dense) {
      is_in_doubt_ = true;
    } else if (earlier.is_target && later.is_target && earlier.span == later.span) {
      // A pair that isn't direct has not been checked yet.
      auto& fate = pairs_[earlier.index].fate;
      is_in_doubt_ |= fate != Fate::direct;
      fate = Fate::needless;
    } else {
      auto const names = std::pair(name_of(earlier), name_of(later));
      auto const [first, second] = std::minmax(names.first, names.second);
      throw UsageError(fmt::format("{} and {} overlap in memory; copy in steps, through a new array", first, second));
    }
  }

  [[nodiscard]] std::string name_of(Use const& use) const {
    return (use.is_target ? "target" : "source") + nb::cast<std::string>(path_of_(use.index));
  }

  std::vector<Pair>& pairs_;
  nb::handle path_of_;
  bool is_in_doubt_ = false;
};

}  // namespace

nb::object add_pairs(Batch& batch, nb::list const& sources, nb::list const& targets, nb::handle path_of) {
  std::vector<Pair> pairs;
  pairs.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) pairs.push_back(read_pair(batch.reader(), sources[i], targets[i]));
  // A pair whose own ends overlap is not direct.
  if (OverlapCheck(pairs, path_of).is_in_doubt() && pairs.size() > 1) return nb::none();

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

}  // namespace ferry::python
