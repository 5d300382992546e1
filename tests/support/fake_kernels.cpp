#include "support/fake_kernels.hpp"

#include <cstring>
#include <map>

#include "support/fake_device.hpp"

namespace ferry::test {
namespace {

using Arguments = std::span<Argument const>;

std::uint64_t number_in(Argument const& argument) { return std::get<std::uint64_t>(argument); }

/// Between the first two arguments. It throws for a piece that a real kernel would copy out of bounds.
void move_piece(Arguments arguments, Piece const& piece) {
  auto const source = std::get<View>(arguments[0]).slice(piece.source, piece.size);
  auto const target = std::get<View>(arguments[1]).slice(piece.target, piece.size);
  std::memcpy(address(target), address(source), piece.size);
}

void move_bytes(Arguments arguments) { move_piece(arguments, {.size = number_in(arguments[2])}); }

void move_pieces(Arguments arguments) {
  auto const* const table = reinterpret_cast<Piece const*>(address(std::get<View>(arguments[2])));
  for (auto const& piece : std::span(table, number_in(arguments[3]))) move_piece(arguments, piece);
}

void move_rows(Arguments arguments) {
  Rect const rect{number_in(arguments[2]), number_in(arguments[3]), number_in(arguments[4]), number_in(arguments[5])};
  for (std::uint64_t row = 0; row < rect.rows; ++row) {
    move_piece(arguments, {row * rect.source_pitch, row * rect.target_pitch, rect.row_bytes});
  }
}

void move_views(Arguments arguments) {
  for (auto rest = arguments.subspan(1); !rest.empty(); rest = rest.subspan(3)) {
    if (number_in(rest[2]) != 0) move_bytes(rest);
  }
}

}  // namespace

FakeKernel const& fake_kernel(std::string const& name) {
  static std::map<std::string, FakeKernel> const kernels{{"copy_bytes", FakeKernel(move_bytes)},
                                                         {"copy_pieces", FakeKernel(move_pieces)},
                                                         {"copy_rows", FakeKernel(move_rows)},
                                                         {"copy_views", FakeKernel(move_views)}};
  auto const found = kernels.find(name);
  if (found == kernels.end()) throw Unsupported("the fake has no kernel '" + name + "'");
  return found->second;
}

}  // namespace ferry::test
