#include "own_products.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include <fmt/format.h>

#include "architectures.hpp"
#include "base/quantity.hpp"
#include "suites/patterns.hpp"
#include "suites/shapes.hpp"

namespace ferry::suites {
namespace {

/// Matrix units cut their sums off, and NVIDIA's keep only 13 bits of fp8's.
double kernel_precision(MatrixType type) {
  if (type == MatrixType::int8) return 0;
  if (type == MatrixType::fp64) return 0x1p-40;
  return type == MatrixType::fp8 ? 0x1p-5 : 0x1p-12;
}

/// The twin of the folds in products.cl.
std::uint32_t digest_of(std::span<std::uint32_t const> words, std::uint64_t rounds) {
  std::uint32_t folded = 0;
  for (auto const word : words) folded = std::rotl(folded, 5) + word;
  std::uint32_t digest = 0;
  for (std::uint64_t round = 0; round < rounds; ++round) digest = std::rotl(digest, 5) * 0x9E37'79B1U + folded + 1;
  return digest;
}

Kernel const& matrix_kernel(Device& device, std::string_view name, MatrixType type) {
  if (is_older_than_own_kernels(device.info())) {
    throw Unsupported("Ferry has no matrix kernel for a GPU this old; use --method library");
  }
  return device.kernel(fmt::format("{}:{}", name, name_of(type)));
}

}  // namespace

OwnProducts::OwnProducts(Device& device, Queue& queue, MatrixType type, MatrixData data)
    : type_(type),
      data_(data),
      kernel_(matrix_kernel(device, "matrix_products", type)),
      grid_(grid_per_unit(device, kernel_, is_cpu(device) ? 256 : 512)) {
  read_shape(device, queue, matrix_kernel(device, "matrix_shape", type));
  // CUDA_FORCE_PTX_JIT gives Hopper the kernels of an older GPU.
  bool const is_older = device.info().architecture == "sm_90" && shape_.compute_capability < 90;
  is_lower_bound_ = is_older || outdoes_own_kernels(device.info(), type);
  grid_.shared_bytes = shape_.shared_bytes;
  // The two teams of wgmma share the work of loading.
  bool const fits = shape_.team == 128 ? grid_.block == 256 : grid_.block % shape_.team == 0;
  if (!fits) throw Unsupported(fmt::format("the matrix kernel can't run in groups of {} threads", grid_.block));
}

void OwnProducts::read_shape(Device& device, Queue& queue, Kernel const& kernel) {
  auto const buffer = device.allocate(MemoryKind::device, 64 * KiB);
  queue.fill(buffer.view(), poison);
  queue.launch(kernel, {}, {buffer.view()});
  auto const words = download<std::uint32_t>(queue, buffer.view());
  std::memcpy(&shape_, words.data(), sizeof shape_);
  if (shape_.team == 0) {
    throw Unsupported(
        fmt::format("Ferry knows no matrix instruction for {} on this device and runtime", name_of(type_)));
  }

  auto const places = std::span(words).subspan(sizeof shape_ / sizeof words[0]);
  auto const count = std::min<std::uint64_t>(std::uint64_t{shape_.rows} * shape_.columns, places.size());
  places_.assign(places.begin(), places.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<bool> seen(count);
  for (auto const place : places_) {
    if (place >= count || seen[place]) throw SameWrongAnswer("wrong data: the matrix kernel's layout has gaps");
    seen[place] = true;
  }
}

Operands::Size OwnProducts::size() const {
  return {shape_.rows, shape_.columns, shape_.row_bytes / operand_format(type_).bytes};
}

std::uint64_t OwnProducts::operations(std::uint64_t rounds) const {
  auto const [rows, columns, depth] = size();
  return 2 * rows * columns * depth * shape_.passes * rounds * teams();
}

void OwnProducts::renew(std::uint64_t seed) { operands_.emplace(type_, data_, size(), seed); }

View OwnProducts::operands() const {
  auto const bytes = operands_.value().bytes();
  return host_view(bytes.data(), bytes.size());
}

void OwnProducts::launch(Queue& queue, View operands, View output, std::uint64_t rounds) const {
  auto const answers = answers_in(output);
  auto const digests = answers.slice(sum_bytes(), answers.size - sum_bytes());
  queue.launch(kernel_, grid_,
               {operands, marks_in(output), answers.slice(0, sum_bytes()), digests, rounds, std::uint64_t{0}});
}

void OwnProducts::check(Output output, std::uint64_t rounds) const {
  auto const answers = answers_in<std::uint32_t>(output);
  auto const words = answers.first(sum_bytes() / 4);
  auto const digests = answers.subspan(words.size());
  check_agreement(digests, output);
  check_sums(std::as_bytes(words));
  check_rounds(words, digests, rounds);
}

/// Every team has the same work, and so the same digests.
void OwnProducts::check_agreement(std::span<std::uint32_t const> digests, Output output) const {
  if (std::ranges::equal(digests.subspan(shape_.team), digests.first(digests.size() - shape_.team))) return;

  std::map<std::vector<std::uint32_t>, std::vector<std::uint64_t>> teams_by_answer;
  for (std::uint64_t team = 0; team < teams(); ++team) {
    auto const own = digests.subspan(team * shape_.team, shape_.team);
    teams_by_answer[{own.begin(), own.end()}].push_back(team);
  }
  auto const [rarest, commonest] =
      std::ranges::minmax_element(teams_by_answer, {}, [](auto const& each) { return each.second.size(); });
  throw WrongData(fmt::format("wrong data: {} of {} like products in {} differ from the rest, one of them {}",
                              teams() - commonest->second.size(), teams(), name_of(type_),
                              place_of(output, rarest->second.front())));
}

void OwnProducts::check_sums(std::span<std::byte const> sums) const {
  auto const format = sum_format(type_);
  auto const scale = static_cast<double>(shape_.divisor * shape_.divisor) / shape_.passes;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    auto const row = places_[i] / shape_.columns;
    auto const column = places_[i] % shape_.columns;
    auto const found = format.read(&sums[i * format.bytes]) * scale;
    if (auto const fault = operands_.value().fault_in(row, column, found, kernel_precision(type_))) {
      throw SameWrongAnswer(fmt::format("wrong data: in {}, row {} and column {} of the product is {}", name_of(type_),
                                        row, column, *fault));
    }
  }
}

/// Every round was done, and gave the last one's sums to the bit.
void OwnProducts::check_rounds(std::span<std::uint32_t const> words, std::span<std::uint32_t const> digests,
                               std::uint64_t rounds) const {
  auto const in_thread = words.size() / shape_.team;
  for (std::size_t lane = 0; lane < shape_.team; ++lane) {
    if (digests[lane] == digest_of(words.subspan(lane * in_thread, in_thread), rounds)) continue;
    throw SameWrongAnswer(fmt::format("wrong data: in {}, not all {} rounds gave one product", name_of(type_), rounds));
  }
}

}  // namespace ferry::suites
