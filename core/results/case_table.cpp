// Outside the suites, only this file spells the names of cases.

#include "results/case_table.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace ferry {
namespace {

struct KnownCase {
  std::string_view name;
  CaseMeaning meaning;
};

constexpr auto known_cases = std::to_array<KnownCase>({
    {"upload:aligned", {CaseKind::host_copy, Direction::upload}},
    {"upload:misaligned", {CaseKind::host_copy, Direction::upload}},
    {"download:aligned", {CaseKind::host_copy, Direction::download}},
    {"download:misaligned", {CaseKind::host_copy, Direction::download}},
    {"upload:rect", {CaseKind::rect, Direction::upload}},
    {"download:rect", {CaseKind::rect, Direction::download}},
    {"upload:batch", {CaseKind::batch, Direction::upload}},
    {"download:batch", {CaseKind::batch, Direction::download}},
    {"duplex:both", {CaseKind::duplex}},
    {"all:upload", {CaseKind::all_devices, Direction::upload}},
    {"all:download", {CaseKind::all_devices, Direction::download}},
    {"peer:copy", {CaseKind::peer_copy}},
    {"device:copy", {CaseKind::device_copy}},
    {"texture:copy", {CaseKind::texture_copy}},
    {"shared:load", {CaseKind::shared_load}},
    {"latency:launch", {CaseKind::launch_latency}},
    {"latency:read", {CaseKind::read_latency}},
    {"memory:read", {CaseKind::memory_read}},
    {"memory:write", {CaseKind::memory_write}},
    {"memory:triad", {CaseKind::memory_triad}},
    {"compute:fma", {CaseKind::arithmetic}},
    {"compute:mixed", {CaseKind::mixed}},
    {"compute:matrix", {CaseKind::matrix}},
    {"host:copy", {CaseKind::host_memory}},
    {"upload:pages", {CaseKind::pages, Direction::upload}},
    {"download:pages", {CaseKind::pages, Direction::download}},
    {"peer:one-to-all", {CaseKind::one_to_all}},
    {"peer:all-to-one", {CaseKind::all_to_one}},
    {"peer:exchange", {CaseKind::peer_exchange}},
    {"peer:latency", {CaseKind::peer_latency}},
    {"file:upload", {CaseKind::file_upload, Direction::upload}},
    {"test:memory", {CaseKind::memory_test}},
    {"test:units", {CaseKind::unit_test}},
});

}  // namespace

CaseMeaning meaning_of(std::string_view name) {
  auto const* const found = std::ranges::find(known_cases, name, &KnownCase::name);
  return found == known_cases.end() ? CaseMeaning{} : found->meaning;
}

std::string case_name(CaseMeaning meaning) {
  auto const* const found = std::ranges::find(known_cases, meaning, &KnownCase::meaning);
  if (found == known_cases.end()) throw std::logic_error("no built-in case has that meaning");
  return std::string(found->name);
}

std::optional<Twin> as_twin(std::string_view name) {
  bool const aligned = name.ends_with(":aligned");
  if (!aligned && !name.ends_with(":misaligned")) return std::nullopt;
  return Twin{name.substr(0, name.rfind(':')), aligned};
}

std::optional<Method> method_of(Result const& result) {
  auto const* const name = std::get_if<std::string>(find_axis(result.axes, "method"));
  return name != nullptr ? find_name<Method>(*name) : Method::driver;
}

}  // namespace ferry
