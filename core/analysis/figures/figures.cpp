#include "analysis/figures/figures.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "analysis/doctor/peer_matrix.hpp"
#include "results/common_setting.hpp"

namespace ferry {
namespace {

/// What is left to ask once the case is the right one.
bool has_type_and_memory(FigureRule const& rule, Result const& result) {
  if (!rule.source.type.empty()) return axis_or<std::string>(result, "type", "") == rule.source.type;
  if (rule.source.meaning.kind == CaseKind::device_copy) return true;
  if (!rule.needs_link()) return memory_of(result).value_or(MemoryKind::device) == MemoryKind::device;
  auto const copy = as_host_copy(result);
  return copy && copy->aligned && (copy->memory == MemoryKind::pinned || copy->memory == MemoryKind::pageable);
}

/// An absent axis is at its default, which is the first value.
template <typename Choice>
bool has_choice(Result const& result, std::string_view axis, Choice choice) {
  return axis_or(result, axis, std::string(name_of(Choice{}))) == name_of(choice);
}

bool has_plain_form(FigureRule const& rule, Result const& result) {
  if (!rule.needs_matrix_units()) return is_plain_form(result) && !check::is_both_ways(result);
  return has_choice(result, "load", rule.source.matrix_load) && has_choice(result, "data", MatrixData::random);
}

bool judges_product(FigureRule const& rule, Result const& result) {
  if (!has_choice(result, "load", rule.source.matrix_load)) return false;
  if (rule.unit == FigureUnit::gop_per_joule) return result.metrics.contains(matrix_metric::power);
  // Only one type has rows for a sustained load, so those judge every type, each against its like.
  return rule.source.matrix_load == MatrixLoad::sustained || has_type_and_memory(rule, result);
}

bool has_judged_size(FigureRule::Size size, Result const& result) {
  using enum FigureRule::Size;
  if (size == small) return stated_size(result) != 0 && stated_size(result) <= largest_small_copy;
  return size == any || is_large(result);
}

}  // namespace

bool FigureRule::admits(Result const& result) const {
  bool const is_the_case = !is_of_burn_in() && meaning_of(result.name) == source.meaning;
  return is_the_case && has_plain_form(*this, result) && has_type_and_memory(*this, result);
}

bool FigureRule::is_judged_by(Result const& result) const {
  if (!peers || is_of_burn_in() || meaning_of(result.name) != source.meaning) return false;
  if (needs_matrix_units()) return judges_product(*this, result);
  bool const has_gaps = axis_or<std::uint64_t>(result, "stride", 1) != 1;
  return !has_gaps && is_aligned(result) && has_type_and_memory(*this, result) && has_judged_size(source.size, result);
}

double FigureRule::value_of(Result const& result) const {
  auto value = result.time ? result.time->p50.count() : 0;
  if (unit == FigureUnit::gb_per_s) value = result.gb_per_s().value_or(0);
  if (unit == FigureUnit::gop_per_s) value = result.gop_per_s().value_or(0);
  if (unit == FigureUnit::gop_per_joule) {
    auto const watts = metric_or_zero(result, matrix_metric::power);
    value = watts > 0 ? result.gop_per_s().value_or(0) / watts : 0;
  }
  return std::isfinite(value) ? value : 0;
}

std::optional<double> FigureRule::value_at_peak(DeviceInfo const& device) const {
  if (!peak) return std::nullopt;
  auto const of_hardware = peak->of(model_of(device));
  return of_hardware ? std::optional(*of_hardware / peak->traffic) : std::nullopt;
}

Result const* FigureRule::best_founded(Results const& results) const {
  return std::ranges::max(results, {}, [&](Result const* each) { return std::pair(basis_of(*each), value_of(*each)); });
}

Basis basis_of(Result const& result) {
  if (!is_kind(result, CaseKind::matrix)) return Basis::own;
  if (method_of(result) == Method::library) return Basis::library;
  return metric_or_zero(result, matrix_metric::lower_bound) != 0 ? Basis::lower_bound : Basis::own;
}

FigureRule const& figure_rule(std::string_view name) {
  auto const rules = figure_rules();
  auto const found = std::ranges::find(rules, name, &FigureRule::name);
  if (found == rules.end()) throw std::logic_error("the table has no such figure");
  return *found;
}

}  // namespace ferry
