// The table of figures. docs/methods.md gives the basis of each limit.

#include <array>

#include "analysis/figures/figures.hpp"

namespace ferry {
namespace {

using Alike = FigureRule::AgainstPeers;
using Peak = FigureRule::Peak;
using Bar = FigureRule::AgainstModel;

constexpr std::string_view see_link =
    "Compare its link and NUMA node with a peer's. If they match, swap the card with a good one to tell card from "
    "slot.";
constexpr std::string_view see_memory =
    "Run it again on an idle GPU. Then see its memory clock, throttling and ECC errors (nvidia-smi -q, or amd-smi).";
constexpr std::string_view see_clock =
    "Compare its clock, power limit and temperature under load with a peer's (nvidia-smi -q -d "
    "CLOCK,POWER,PERFORMANCE, "
    "or amd-smi). If a reset leaves the clock low, have the GPU and its power supply checked.";
constexpr std::string_view see_fabric =
    "Compare its topology and its links' state with another host's (nvidia-smi topo -m and nvlink -s, or amd-smi).";
constexpr std::string_view see_host = "Compare the host's CPU load, power settings and driver with a peer's.";

// A busy host alone takes a third off a link's rate, and can double a call's time.
constexpr Alike like_links{{0.90, 0.60}, on_link, see_link};
constexpr Alike like_calls{{0.50, 0}, 0, see_host};
constexpr Alike like_memories{{0.90, 0.75}, on_memory, see_memory, HealthCheck::memory};
constexpr Alike like_memory_clocks{{0.90, 0.75}, on_memory, see_memory};
constexpr Alike like_latencies{{0.75, 0}, on_memory, see_memory};
constexpr Alike like_units{{0.88, 0.70}, on_arithmetic, see_clock, HealthCheck::arithmetic};
constexpr Alike like_fabrics{{0.85, 0.55}, on_peers, see_fabric, HealthCheck::peer_links, true};
// Under a full load, the power limit gives each chip its own clock, and GPUs behind one switch share its link.
constexpr Alike like_loads{{0.85, 0.70}, on_arithmetic, see_clock};
constexpr Alike like_loaded_links{{0.45, 0}, on_link, see_link};
constexpr Alike like_powers{{0.70, 0}, on_arithmetic, see_clock};
// Matrix units meet the power limit even in a burst. And a chip whose limit is set lower gets more from a joule.
constexpr Alike like_bursts{{0.85, 0.70}, on_arithmetic, see_clock, HealthCheck::arithmetic};
constexpr Alike like_sustained{{0.80, 0.60}, on_arithmetic, see_clock, HealthCheck::arithmetic};
constexpr Alike like_efficiencies{{0.60, 0}, on_arithmetic, see_clock};

constexpr Bar memory_bar{{0.55, 0.35}, FindingCode::slow_memory, "Healthy devices reach 60% or more."};
// It never fails a device, since a small card's power limit can hold it well below its rated clock.
constexpr Bar fp32_bar{{0.50, 0}, FindingCode::slow_arithmetic, "Healthy devices reach 80% or more."};

constexpr FigureRule::Source product(std::string_view type, MatrixLoad load = MatrixLoad::burst) {
  return {{CaseKind::matrix}, FigureRule::Size::any, type, load};
}

constexpr auto figure_table = [] {
  using enum FigureUnit;
  using enum Workload;
  using enum FigureRule::Size;
  using enum FigureRule::MeasuredBy;
  using Kind = CaseKind;
  // clang-format off
  return std::to_array<FigureRule>({
      {"upload", gb_per_s, {{Kind::host_copy, Direction::upload}, large}, transfers, like_links},
      {"download", gb_per_s, {{Kind::host_copy, Direction::download}, large}, transfers, like_links},
      {"small copy", ns, {{Kind::host_copy, Direction::upload}, small}, small_operations, like_calls},
      {"launch", ns, {{Kind::launch_latency}}, small_operations, like_calls},
      {"memory read", gb_per_s, {{Kind::memory_read}, past_caches}, streaming, like_memories,
       Peak{}, memory_bar, checkup},
      {"memory write", gb_per_s, {{Kind::memory_write}, past_caches}, streaming, like_memories,
       Peak{}, memory_bar, survey},
      {"triad", gb_per_s, {{Kind::memory_triad}, past_caches}, streaming, like_memories,
       Peak{}, memory_bar, survey},
      {"device copy", gb_per_s, {{Kind::device_copy}, past_caches}, streaming, like_memories,
       Peak{.traffic = 2}, memory_bar},
      {"memory latency", ns, {{Kind::read_latency}, past_caches}, dependent_reads, like_latencies},
      {"first cache", gb_per_s, {{Kind::memory_read}, in_first_cache}, cached_data},
      {"last cache", gb_per_s, {{Kind::memory_read}, in_last_cache}, cached_data},
      {"fp16", gop_per_s, {{Kind::arithmetic}, any, "fp16"}, arithmetic, like_units, Peak{&ByType::fp16}, {}, survey},
      {"fp32", gop_per_s, {{Kind::arithmetic}, any, "fp32"}, arithmetic, like_units,
       Peak{&ByType::fp32}, fp32_bar, checkup},
      {"fp64", gop_per_s, {{Kind::arithmetic}, any, "fp64"}, arithmetic, like_units, Peak{&ByType::fp64}, {}, survey},
      {"int32", gop_per_s, {{Kind::arithmetic}, any, "int32"}, arithmetic, like_units,
       Peak{&ByType::int32}, {}, survey},
      {"matrix fp16", gop_per_s, product("fp16"), matrix, like_bursts, Peak{&ByType::matrix_16_bit}},
      {"matrix bf16", gop_per_s, product("bf16"), matrix, like_bursts, Peak{&ByType::matrix_16_bit}},
      {"matrix tf32", gop_per_s, product("tf32"), matrix, like_bursts, Peak{&ByType::matrix_tf32}},
      {"matrix fp8", gop_per_s, product("fp8"), matrix, like_bursts, Peak{&ByType::matrix_fp8}},
      {"matrix int8", gop_per_s, product("int8"), matrix, like_bursts, Peak{&ByType::matrix_int8}},
      {"matrix fp64", gop_per_s, product("fp64"), matrix, like_bursts, Peak{&ByType::matrix_fp64}},
      {"matrix sustained", gop_per_s, product("fp16", MatrixLoad::sustained), matrix, like_sustained,
       Peak{&ByType::matrix_16_bit}},
      {"matrix efficiency", gop_per_joule, product("fp16", MatrixLoad::sustained), saving_energy, like_efficiencies},
      {"mixed", gop_per_s, {{Kind::mixed}, past_caches}, {}, like_loads},
      {"texture copy", gb_per_s, {{Kind::texture_copy}, past_caches}, {}, like_loads},
      {"shared load", gb_per_s, {{Kind::shared_load}, past_caches}, {}, like_loads},
      {"peer copy", gb_per_s, {{Kind::peer_copy}, large}, peer_transfers, like_fabrics},
      {"one to all", gb_per_s, {{Kind::one_to_all}, large}, {}, like_fabrics},
      {"all to one", gb_per_s, {{Kind::all_to_one}, large}, {}, like_fabrics},
      {"peer exchange", gb_per_s, {{Kind::peer_exchange}, large}, {}, like_fabrics},
      {"burn-in link", gb_per_s, {.load = Load::link}, {}, like_loaded_links},
      {"burn-in memory", gb_per_s, {.load = Load::memory}, {}, like_loads},
      {"burn-in arithmetic", gop_per_s, {.load = Load::arithmetic}, {}, like_loads},
      {"burn-in clock", mhz, {.sensor = Sensor::clock}, {}, like_loads},
      {"burn-in memory clock", mhz, {.sensor = Sensor::memory_clock}, {}, like_memory_clocks},
      {"burn-in power", watts, {.sensor = Sensor::power}, {}, like_powers},
  });
  // clang-format on
}();

}  // namespace

std::span<FigureRule const> figure_rules() { return figure_table; }

}  // namespace ferry
