#include "blocks.hpp"

#include <numeric>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/strings.hpp"

namespace ferry::python {
namespace {

std::uint64_t count_of(Blocks::Index const& index) {
  return index.places ? index.places->size() : static_cast<std::uint64_t>(index.length);
}

std::vector<std::int64_t> places_in(Blocks::Index const& index, std::string_view name) {
  std::vector<std::int64_t> places(count_of(index));
  if (!index.places) {
    std::iota(places.begin(), places.end(), 0);
    return places;
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    auto const given = (*index.places)[i];
    if (given < -index.length || given >= index.length) {
      throw UsageError(fmt::format("{0}_index[{1}] is {2}, and the {0} has {3}", name, i, given,
                                   counted(static_cast<std::uint64_t>(index.length), "block")));
    }
    places[i] = given < 0 ? given + index.length : given;
  }
  return places;
}

}  // namespace

Blocks::Blocks(Index source, Index target) {
  if (count_of(source) != count_of(target)) {
    throw UsageError(fmt::format("the source gives {}, and the target takes {}", counted(count_of(source), "block"),
                                 count_of(target)));
  }
  sources_ = places_in(source, "source");
  targets_ = places_in(target, "target");
  if (target.places) drop_overwritten(target.length);
}

void Blocks::drop_overwritten(std::int64_t target_length) {
  constexpr std::int64_t dropped = -1;
  std::vector<bool> is_written(static_cast<std::size_t>(target_length));
  for (auto i = targets_.size(); i-- != 0;) {
    auto const place = static_cast<std::size_t>(targets_[i]);
    if (is_written[place]) {
      sources_[i] = dropped;
      targets_[i] = dropped;
    }
    is_written[place] = true;
  }
  std::erase(sources_, dropped);
  std::erase(targets_, dropped);
}

std::optional<std::vector<Piece>> Blocks::pieces(Layout const& source, Layout const& target) const {
  auto const block = source.block();
  if (!block.is_dense() || block != target.block()) return std::nullopt;
  auto const [target_length, target_stride] = target.axes().front();
  if (target_length > 1 && std::cmp_less(std::abs(target_stride), block.bytes())) return std::nullopt;

  std::vector<Piece> pieces(block.bytes() == 0 ? 0 : sources_.size());
  auto const source_stride = source.axes().front().stride;
  auto const source_start = -source.lowest();
  auto const target_start = -target.lowest();
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    pieces[i] = {static_cast<std::uint64_t>(source_start + sources_[i] * source_stride),
                 static_cast<std::uint64_t>(target_start + targets_[i] * target_stride), block.bytes()};
  }
  return pieces;
}

}  // namespace ferry::python
