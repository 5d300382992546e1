// The table of hardware, from the vendors' data sheets.

#include "results/hardware_table.hpp"

#include <array>

namespace ferry {
namespace {

// The operations of one compute unit in one cycle. What no data sheet confirms is 0.
// clang-format off
//                                                            matrix:
//                                  fp16  fp32  fp64  int32   16 bit  tf32    fp8   int8  fp64
constexpr ByType volta             { 256,  128,   64,     0,    1024,    0,     0,     0,    0};
constexpr ByType turing            { 256,  128,    4,     0,    1024,    0,     0,  2048,    0};
constexpr ByType ampere_8_0        { 512,  128,   64,   128,    2048, 1024,     0,  4096,  128};
constexpr ByType ampere_8_6        { 256,  256,    4,   128,    1024,  512,     0,  2048,    0};
constexpr ByType ada               { 256,  256,    4,   128,    1024,  512,  2048,  2048,    0};
constexpr ByType hopper            { 512,  256,  128,   128,    4096, 2048,  8192,  8192,  256, true};
constexpr ByType blackwell_10      {   0,  256,  128,     0,    8192, 4096, 16384, 16384,  128};
constexpr ByType blackwell_12      { 256,  256,    0,     0,       0,    0,     0,     0,    0};
// From the second on, packed instructions double fp32.
constexpr ByType cdna_1            {   0,  128,    0,     0,       0,    0,     0,     0,    0};
constexpr ByType cdna_2            {   0,  128,  128,     0,    1024,    0,     0,  1024,  256};
constexpr ByType cdna_3            {   0,  128,  128,     0,    2048, 1024,  4096,  4096,  256};
constexpr ByType cdna_4            {   0,  128,  128,     0,    4096,    0,  8192,  8192,  128};
// clang-format on

/// Its matrix units add to fp32 sums at half the rate.
constexpr ByType geforce(ByType architecture) {
  architecture.matrix_16_bit /= 2;
  architecture.matrix_tf32 /= 2;
  architecture.matrix_fp8 /= 2;
  return architecture;
}

/// An H800's fp64 is cut to a small part of its architecture's.
constexpr ByType with_little_fp64(ByType architecture) {
  architecture.fp64 = 0;
  architecture.matrix_fp64 = 0;
  return architecture;
}

/// It has no public data sheet. Reports and users' measurements agree on these.
constexpr ByType h20{.fp32 = hopper.fp32, .matrix_16_bit = 1024, .matrix_tf32 = 512};
/// Sources disagree on whether its matrix units run at half the rate.
constexpr ByType l40{ada.fp16, ada.fp32, ada.fp64, ada.int32};

constexpr Model card(std::uint64_t generation, std::uint64_t width, std::optional<double> memory_gb_per_s = {},
                     Fabric fabric = Fabric::unknown) {
  return {Attachment::pcie, LinkSpeed{generation, width}, memory_gb_per_s, fabric};
}

constexpr Model beside_grace(double memory_gb_per_s, double link_gb_per_s, Fabric fabric = Fabric::unknown) {
  return {Attachment::chip_to_chip, {}, memory_gb_per_s, fabric, link_gb_per_s};
}

constexpr Model integrated{Attachment::shared_memory};
constexpr auto all_to_all = Fabric::all_to_all;

constexpr auto nvidias = std::to_array<NamedModel>({
    {"* gh200 *", beside_grace(4000, 270), {hopper, 132, 1980}},
    {"* gb[23]00 *", beside_grace(7700, 193, all_to_all)},
    {"* gb10 *", integrated, {blackwell_12, 48, 2418}},
    {"* thor *", integrated},
    {"* orin *", integrated},
    {"* xavier *", integrated},
    {"* tegra *", integrated},
    {"* jetson *", integrated},
    {"* gk20a *", integrated},
    {"* b200 *", card(5, 16, 7700, all_to_all), {blackwell_10, 148, 1965}},
    {"* b300 *", card(6, 16, 7700, all_to_all)},
    {"* h200 nvl *", card(5, 16, 4800), {hopper, 132, 1785}},
    {"* h200 *", card(5, 16, 4800, all_to_all), {hopper, 132, 1980}},
    {"* h100 80gb hbm3 *", card(5, 16, 3350, all_to_all), {hopper, 132, 1980}},
    {"* h100 nvl *", card(5, 16, 3900), {hopper, 132, 1785}},
    {"* h800 nvl *", card(5, 16, 3900), {with_little_fp64(hopper), 132, 1785}},
    {"* h100 pcie *", card(5, 16, 2000), {hopper, 114, 1755}},
    {"* h800 pcie *", card(5, 16, 2000), {with_little_fp64(hopper), 114, 1755}},
    {"* h[18]00 *", card(5, 16, 2000)},
    {"* h20 *", card(5, 16, 4000), {h20, 78, 1980}},
    {"* a[18]00 sxm4 80gb *", card(4, 16, 2039, all_to_all), {ampere_8_0, 108, 1410}},
    {"* a[18]00 sxm4 *", card(4, 16, 1555, all_to_all), {ampere_8_0, 108, 1410}},
    {"* a[18]00 80gb *", card(4, 16, 1935), {ampere_8_0, 108, 1410}},
    {"* a[18]00 *", card(4, 16, 1555), {ampere_8_0, 108, 1410}},
    {"* a2 *", card(4, 8, 200)},
    {"* a10 *", card(4, 16, 600), {ampere_8_6, 72, 1695}},
    {"* a10g *", card(4, 16, 600)},
    {"* a30 *", card(4, 16, 933), {ampere_8_0, 56, 1440}},
    {"* a40 *", card(4, 16, 696), {ampere_8_6, 84, 1740}},
    {"* l4 *", card(4, 16, 300)},
    {"* l40 *", card(4, 16, 864), {l40, 142, 2490}},
    {"* l40s *", card(4, 16, 864), {ada, 142, 2520}},
    {"* v100 sxm2 *", card(3, 16, 897, Fabric::mesh), {volta, 80, 1530}},
    {"* v100*", card(3, 16, 897), {volta, 80, 1380}},
    {"* p100 sxm2 *", card(3, 16, 732, Fabric::mesh)},
    {"* p100 *", card(3, 16, 549)},
    {"* t4 *", card(3, 16, 320), {turing, 40, 1590}},
    {"* tesla *", card(3, 16)},
    {"* titan *", card(3, 16)},
    {"* quadro *", card(3, 16)},
    {"* rtx 50[5-7]0 *laptop *", card(5, 8)},
    {"* rtx 40[5-7]0 *laptop *", card(4, 8)},
    {"* rtx [34]0[6-9]0 *laptop *", card(4, 16)},
    {"* rtx 50[89]0 *laptop *", card(5, 16)},
    {"* rtx 5090 *", card(5, 16, 1344), {blackwell_12, 170, 2407}},
    {"* rtx 50[56]0 *", card(5, 8)},
    {"* rtx 4090 d *", card(4, 16, 1008), {geforce(ada), 114, 2520}},
    {"* rtx 4090 *", card(4, 16, 1008), {geforce(ada), 128, 2520}},
    {"* rtx 4060 *", card(4, 8)},
    {"* rtx 3090 *", card(4, 16, 936), {geforce(ampere_8_6), 82, 1695}},
    {"* rtx 3050 *", card(4, 8)},
    {"* rtx [34]0[6-8]0 *", card(4, 16)},
    {"* rtx 20[6-8]0 *", card(3, 16)},
    {"* rtx a[56]000 *", card(4, 16)},
    {"* rtx a[24][05]00 *", card(4, 16)},
    {"* rtx a[0-9]*", card(4, 8)},
    {"* rtx [4-6]* ada *", card(4, 16)},
    {"* rtx * ada *", card(4, 8)},
    {"* gtx [2-5][0-9][0-9] *", card(2, 16)},
    {"* gtx *", card(3, 16)},
});

/// Mesa, and ROCm before 6.1, call an APU a card. Its chip's name or number gives it away.
constexpr auto others = std::to_array<NamedModel>({
    {"* mi300a *", integrated},
    {"* mi355x *", card(5, 16, 8000), {cdna_4, 256, 2400}},
    {"* mi350x *", card(5, 16, 8000), {cdna_4, 256, 2200}},
    {"* mi325x *", card(5, 16, 6000), {cdna_3, 304, 2100}},
    {"* mi300x *", card(5, 16, 5300), {cdna_3, 304, 2100}},
    {"* mi250*", {Attachment::pcie, {}, 1638, Fabric::mesh}, {cdna_2, 104, 1700}},
    {"* mi210 *", card(4, 16, 1638), {cdna_2, 104, 1700}},
    {"* mi100 *", card(4, 16, 1228), {cdna_1, 120, 1502}},
    {"* mi[56]0 *", card(4, 16, 1024)},
    {"* rx 9070 gre *", card(5, 16, 432)},
    {"* rx 9070 *", card(5, 16, 640)},
    {"* rx 9060 xt *", card(5, 16, 320)},
    {"* rx 9060 *", card(5, 16, 288)},
    {"* r9700 *", card(5, 16, 640)},
    // Mesa names all cards of one chip together, so these have the lowest peak of each chip.
    {"* rx 7900 *gre *", card(4, 16, 576)},
    {"* rx 7900 xt *", card(4, 16, 800)},
    {"* rx 7900 xtx *", card(4, 16, 960)},
    {"* rx 7700 *", card(4, 16, 432)},
    {"* rx 7800 *", card(4, 16, 624)},
    {"* rx 76[05]0 *", card(4, 8, 288)},
    {"* w7900 *", card(4, 16, 864)},
    {"* w7800 *", card(4, 16, 576)},
    {"* rx 6[89][05]0 *", card(4, 16, 512)},
    {"* rx 67[05]0 *", card(4, 16, 320)},
    {"* rx 66[05]0 *", card(4, 8, 224)},
    {"* rx 6[45]00 *", card(4, 4, 128)},
    {"* rx 6300 *", card(4, 4)},
    {"* rx 5[67]00 *", card(4, 16, 288)},
    {"* rx 5500 *", card(4, 8, 224)},
    {"* gfx90[29c] *", integrated},
    {"* gfx103[3567] *", integrated},
    {"* gfx1103 *", integrated},
    {"* gfx115[0-9] *", integrated},
    {"* radeon [678][0-9]0m *", integrated},
    {"* radeon 80[0-9]0s *", integrated},
    {"* vega [0-9] graphics *", integrated},
    {"* vega 1[01] graphics *", integrated},
    {"* raven*", integrated},
    {"* renoir *", integrated},
    {"* rembrandt *", integrated},
    {"* vangogh *", integrated},
    {"* raphael *", integrated},
    {"* phoenix*", integrated},

    {"* max 1550 *", card(5, 16, 1638)},  // a tile, which is a device
    {"* max 1100 *", card(5, 16, 1228)},
    {"* flex 170 *", card(4, 16, 576)},
    {"* arc * pro b60 *", card(5, 8, 456)},
    {"* arc * pro b50 *", card(5, 8, 224)},
    {"* arc * b580 *", card(4, 8, 456)},
    {"* arc * b570 *", card(4, 8, 380)},
    {"* arc * a[57][578]0 *", card(4, 16, 512)},
    {"* arc * a380 *", card(4, 8, 186)},
    {"* arc * a310 *", card(4, 8, 124)},
    {"* xe max *", card(4, 4, 68)},
    {"* intel * iris *", integrated},
    {"* intel * uhd *", integrated},
    {"* intel * hd graphics *", integrated},
    {"* arc * 1[34]0[tv] *", integrated},
    {"* arc tm graphics *", integrated},
});

}  // namespace

std::span<NamedModel const> tried_models() { return nvidias; }

std::span<NamedModel const> untried_models() { return others; }

}  // namespace ferry
