#include "suites/matrix/matrix.hpp"

#include <bit>
#include <cstring>
#include <numeric>

#include <ferry/run.hpp>
#include <ferry/suites.hpp>

#include "base/quantity.hpp"
#include "device/vendor_product.hpp"
#include "results/query.hpp"
#include "suites/matrix/architectures.hpp"
#include "suites/matrix/own_products.hpp"
#include "suites/patterns.hpp"
#include "suites/survey.hpp"
#include "support/changed_device.hpp"
#include "support/every_device.hpp"
#include "support/fake_device.hpp"

namespace ferry::test {
namespace {

constexpr Sampling two_samples{.iterations = 2, .warmup_iterations = 0};

DeviceInfo gpu_of(std::string const& architecture, std::string const& name = {}) {
  return {.name = name, .architecture = architecture};
}

constexpr char const* plain_form = "#define PLAIN_FORM 1\n";

class MatrixCase : public OnDevice {
 protected:
  static std::vector<Result> run(std::shared_ptr<Device> const& on, std::map<std::string, std::string> const& axes) {
    return ferry::run({.cases = {suites::matrix_case(1024)}}, on, {{"compute:matrix"}, axes}, two_samples);
  }

  /// It poses as a GPU of that architecture.
  [[nodiscard]] std::shared_ptr<ChangedDevice> posing(std::string const& architecture,
                                                      std::string const& definitions = plain_form) const {
    auto changed = std::make_shared<ChangedDevice>(device);
    changed->facts.kind = DeviceKind::integrated;
    changed->facts.architecture = architecture;
    changed->definitions = definitions;
    return changed;
  }

  /// Verified where the device has the type's units.
  void expect_right_or_lacking(std::vector<Result> const& results) {
    for (auto const& result : results) {
      auto const type = parse_name<MatrixType>("type", axis_or<std::string>(result, "type", ""));
      auto const reason = suites::lacks_matrix_units(device->info(), type);
      EXPECT_THAT(result, reason ? Matcher<Result>(Ended(Status::skipped, *reason)) : IsVerified());
    }
  }
};
ON_EVERY_DEVICE(MatrixCase);

TEST_P(MatrixCase, EachTypeIsRightOrLacking) {
  if (device->info().kind != DeviceKind::cpu && device->info().vendor.find("NVIDIA") == std::string::npos) {
    GTEST_SKIP() << "only NVIDIA's types are known beforehand";
  }
  auto const results = run(device, {{"data", "random,zeros"}});
  EXPECT_THAT(results, SizeIs(12));
  expect_right_or_lacking(results);
}

TEST_P(MatrixCase, TheLibrarysProductsAreRight) {
  if (device->info().backend != "cuda") GTEST_SKIP() << "it is for CUDA";
  expect_right_or_lacking(run(device, {{"method", "library"}}));
}

TEST_P(MatrixCase, TheLayersOfOlderGpusAreRightToo) {
  if (device->info().backend != "opencl" || device->info().architecture != "sm_90") GTEST_SKIP() << "it needs Hopper";
  for (auto const& [capability, types] : {std::pair{75, "fp16,int8"}, {89, "fp16,bf16,tf32,fp8,int8,fp64"}}) {
    auto const older = posing("sm_90", fmt::format("#undef NVIDIA_SM\n#define NVIDIA_SM {}\n", capability));
    EXPECT_THAT(run(older, {{"type", types}}), Each(IsVerified()));
  }
}

class PlainMatrices : public MatrixCase {
 protected:
  void SetUp() override {
    MatrixCase::SetUp();
    if (!IsSkipped() && device->info().backend != "opencl") GTEST_SKIP() << "only OpenCL compiles at run time";
  }

  Result run_changed(std::string const& from, std::string const& to, std::string const& architecture = "sm_90") {
    auto const changed = posing(architecture);
    changed->change(from, to);
    return run(changed, {{"type", "bf16"}}).at(0);
  }
};
ON_EVERY_DEVICE(PlainMatrices);

TEST_P(PlainMatrices, EveryTypeIsRightOnRandomDataAndOnZeros) {
  std::string const types =
      device->supports(Feature::fp64) ? "fp16,bf16,tf32,fp8,int8,fp64" : "fp16,bf16,tf32,fp8,int8";
  auto const results = run(posing("gfx942"), {{"type", types}, {"data", "random,zeros"}});
  EXPECT_THAT(results, Each(IsVerified()));
  EXPECT_THAT(results, Each(Field(&Result::metrics, Not(Contains(Key(matrix_metric::lower_bound))))));
}

TEST_P(PlainMatrices, TheOperationsAreThoseThatTheThreadsDo) {
  // Each thread's digest becomes the count of its multiply-adds.
  auto const counting = posing("");
  counting->change("value_of(row[k]) * value_of(column[k])", "1");
  counting->change("fold_sum(folded, sums[down][across][i])", "folded + sums[down][across][i]");
  counting->change("fold_round(digest, folded)", "digest + folded");
  // Then the digests are all that it writes.
  counting->change("THREAD < TEAM", "false");
  counting->change("lane == 0", "false");
  suites::OwnProducts const products(*counting, *queue, MatrixType::int8);
  auto const operands = device->allocate(MemoryKind::device, 4096);
  auto const output = device->allocate(MemoryKind::device, products.output_bytes());

  queue->fill(output.view(), {});
  products.launch(*queue, operands.view(), output.view(), 3);
  auto const counts = suites::download<std::uint32_t>(*queue, output.view());
  EXPECT_EQ(products.operations(3), 2 * std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}));
}

constexpr char const* after_products = "end_round(&sums[0][0]);";

TEST_P(PlainMatrices, OneWrongBitInOneRoundOfOneThreadFailsOnAnyGpu) {
  auto const result =
      run_changed(after_products,
                  "if (THREAD == 77 && round == 0) sums[1][0][1] = as_float(as_uint(sums[1][0][1]) ^ 1);", "gfx942");
  EXPECT_THAT(result, Ended(Status::failed, "wrong data: 1 of "));
  EXPECT_THAT(result.reason,
              ContainsRegex("in bf16 differ from the rest, one of them (in team 19|on compute unit [0-9]+)$"));
}

TEST_P(PlainMatrices, AnErrorOfAllUnitsFailsOnlyWhereTheCaseHasRunBefore) {
  constexpr char const* error = "sums[1][1][0] += 0.25F;";
  EXPECT_THAT(run_changed(after_products, error), Ended(Status::failed, "row 2 and column 4 of the product is "));
  EXPECT_THAT(run_changed(after_products, error, "gfx942"), Ended(Status::skipped, "the fault may be Ferry's"));
}

TEST_P(PlainMatrices, ANanFails) {
  EXPECT_THAT(run_changed(after_products, "sums[0][0][0] = NAN;"), Ended(Status::failed, "nan, where the host has"));
}

TEST_P(PlainMatrices, WorkThatIsCountedAndNotDoneFails) {
  EXPECT_THAT(run_changed("digest = fold_round", "if (round != 0) digest = fold_round"),
              Ended(Status::failed, "rounds gave one product"));
  EXPECT_THAT(run_changed("(pass, PASSES_IN_TURN)", "(pass, PASSES_IN_TURN - 1)"),
              Ended(Status::failed, "of the product"));
}

TEST_P(PlainMatrices, AKernelThatAnUntriedCompilerRefusesIsASkip) {
  EXPECT_THAT(run_changed(after_products, "unknown;"), Ended(Status::failed, "did not compile"));
  EXPECT_THAT(run_changed(after_products, "unknown;", "gfx1100"), Ended(Status::skipped, "never run on such a GPU"));
}

TEST_P(PlainMatrices, WithoutTheBestInstructionTheFigureIsALowerBound) {
  auto const result = run(posing("sm_100"), {{"type", "bf16"}}).at(0);
  EXPECT_THAT(result.metrics, Contains(Pair(matrix_metric::lower_bound, 1)));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("a lower bound")));
}

TEST_P(PlainMatrices, ASustainedLoadIsCheckedToo) {
  std::map<std::string, std::string> const axes{{"type", "bf16"}, {"load", "sustained"}};
  EXPECT_THAT(run(posing("sm_90"), axes), ElementsAre(IsVerified()));
}

TEST_P(PlainMatrices, ARuntimeWithNoKnownInstructionGivesNoFigure) {
  if (device->info().kind != DeviceKind::cpu) GTEST_SKIP() << "it may have one";
  EXPECT_THAT(run(posing("", ""), {{"type", "fp16"}}),
              ElementsAre(Ended(Status::skipped, "Ferry knows no matrix instruction for fp16")));
}

TEST(MatrixNumbers, AreReadAsTheirFormatsSay) {
  auto const read = [](MatrixType type, std::uint64_t bits) {
    return suites::operand_format(type).read(std::as_bytes(std::span(&bits, 1)).data());
  };
  EXPECT_EQ(read(MatrixType::fp16, 0xC500), -5);
  EXPECT_EQ(read(MatrixType::fp16, 1), 0x1p-24);
  EXPECT_EQ(read(MatrixType::bf16, 0x3FC0), 1.5);
  EXPECT_EQ(read(MatrixType::tf32, 0x4049'0000), 3.140625);
  EXPECT_EQ(read(MatrixType::fp8, 0xB9), -1.125);
  EXPECT_EQ(read(MatrixType::int8, 0xFE), -2);
  EXPECT_EQ(read(MatrixType::fp64, std::bit_cast<std::uint64_t>(0.1)), 0.1);
  EXPECT_THAT(read(MatrixType::bf16, 0xFFFF), IsNan());
}

TEST(MatrixNumbers, RandomOnesUseEveryBitThatCounts) {
  for (auto const type : values_of<MatrixType>()) {
    auto const bytes = suites::operand_format(type).bytes;
    suites::Operands const operands(type, MatrixData::random, {4, 4, 64}, 1);
    std::uint64_t ever_set = 0;
    std::uint64_t ever_clear = 0;
    for (std::size_t at = 0; at < operands.bytes().size(); at += bytes) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &operands.bytes()[at], bytes);
      ever_set |= bits;
      ever_clear |= ~bits;
    }
    EXPECT_EQ(std::popcount(ever_set & ever_clear), type == MatrixType::tf32 ? 19 : 8 * bytes) << name_of(type);
  }
}

TEST(MatrixArchitectures, EachHasItsTypes) {
  auto const types_of = [](DeviceInfo const& device) {
    std::string types;
    for (auto const type : values_of<MatrixType>()) {
      if (suites::lacks_matrix_units(device, type)) continue;
      types += fmt::format("{}{} ", name_of(type), suites::outdoes_own_kernels(device, type) ? "+" : "");
    }
    return types;
  };
  EXPECT_EQ(types_of(gpu_of("sm_61")), "");
  EXPECT_EQ(types_of(gpu_of("sm_70")), "fp16+ ");
  EXPECT_EQ(types_of(gpu_of("sm_75", "Tesla T4")), "fp16 int8 ");
  EXPECT_EQ(types_of(gpu_of("sm_75", "NVIDIA GeForce GTX 1660 Ti")), "");
  EXPECT_EQ(types_of(gpu_of("sm_80")), "fp16 bf16 tf32 int8 fp64 ");
  EXPECT_EQ(types_of(gpu_of("sm_89")), "fp16 bf16 tf32 fp8 int8 ");
  EXPECT_EQ(types_of(gpu_of("sm_90")), "fp16 bf16 tf32 fp8 int8 fp64 ");
  EXPECT_EQ(types_of(gpu_of("sm_100")), "fp16+ bf16+ tf32+ fp8+ int8+ fp64 ");
  EXPECT_EQ(types_of(gpu_of("sm_120")), "fp16 bf16 tf32 fp8+ int8 ");
}

TEST(MatrixArchitectures, TheSurveyAsksTheLibraryOnlyWhereTheKernelFallsShort) {
  auto const asks_library = [](std::string const& architecture) {
    return std::ranges::count_if(suites::survey(gpu_of(architecture), 256 * MiB), [](Selection const& selection) {
      return selection.axes.contains("method") && selection.axes.at("method").ends_with("library");
    });
  };
  EXPECT_EQ(asks_library("sm_90"), 0);
  EXPECT_EQ(asks_library("sm_100"), 6);
}

/// Multiplies int8 on the host, once. `spoil` may change the result.
class HostProduct final : public VendorProduct {
 public:
  static constexpr std::uint64_t order = 256;
  using Spoil = std::function<void(std::vector<std::int32_t>&)>;

  explicit HostProduct(Spoil spoil) : spoil_(std::move(spoil)) {}
  [[nodiscard]] std::size_t algorithms() const override { return 2; }

  void launch(Queue& queue, std::size_t /*algorithm*/, View left, View right, View result) override {
    if (sums_.empty()) {
      sums_.resize(order * order);
      for (std::uint64_t i = 0; i < sums_.size(); ++i) {
        auto const* const row = reinterpret_cast<std::int8_t const*>(address(left)) + i / order * order;
        auto const* const column = reinterpret_cast<std::int8_t const*>(address(right)) + i % order * order;
        sums_[i] = std::inner_product(row, row + order, column, 0);
      }
      spoil_(sums_);
    }
    queue.copy(host_view(sums_), result);
  }

 private:
  Spoil spoil_;
  std::vector<std::int32_t> sums_;
};

Result run_library(HostProduct::Spoil const& spoil, std::string const& architecture) {
  auto const device = std::make_shared<FakeDevice>();
  device->facts.architecture = architecture;
  if (spoil) device->library = std::make_shared<HostProduct>(spoil);
  Group const group{.cases = {suites::matrix_case(HostProduct::order)}};
  return run_fake(group, {device}, {{"compute:matrix"}, {{"type", "int8"}, {"method", "library"}}}, two_samples).at(0);
}

TEST(MatrixLibrary, ARightProductIsVerified) {
  EXPECT_THAT(run_library([](auto&) {}, "sm_100"), IsVerified());
}

TEST(MatrixLibrary, OneWrongElementFailsAnywhere) {
  for (std::uint64_t const row : {0U, 100U, 255U}) {
    auto const result = run_library([&](auto& sums) { sums[row * HostProduct::order + 200] ^= 1; }, "sm_100");
    EXPECT_THAT(result, Ended(Status::failed, fmt::format("row {} and column 200 of the library's product", row)));
  }
}

TEST(MatrixLibrary, AnErrorThatRepeatsFailsOnlyWhereTheCaseHasRunBefore) {
  auto const spoil = [](auto& sums) { std::ranges::fill(sums, 7); };
  EXPECT_THAT(run_library(spoil, "sm_90"), Ended(Status::failed, "is 7, where the host has"));
  EXPECT_THAT(run_library(spoil, "sm_100"), Ended(Status::skipped, "the fault may be Ferry's"));
}

TEST(MatrixLibrary, WithoutOneItIsASkip) { EXPECT_THAT(run_library({}, "sm_90"), Ended(Status::skipped, "cuBLASLt")); }

}  // namespace
}  // namespace ferry::test
