#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "results/names.hpp"

namespace ferry {

/// What a case's figures mean.
enum class CaseKind {
  other,  ///< a user's own case, or one of a later release
  host_copy,
  rect,
  batch,
  duplex,
  all_devices,
  peer_copy,
  device_copy,
  texture_copy,
  shared_load,
  launch_latency,
  read_latency,
  memory_read,
  memory_write,
  memory_triad,
  arithmetic,
  mixed,
  host_memory,
  pages,  ///< an experiment of the doctor's
  one_to_all,
  all_to_one,
  peer_exchange,
  peer_latency,
  file_upload,
  matrix,
  memory_test,  ///< these two are the doctor's self-test, and are among the results only when they fail
  unit_test,
};

struct CaseMeaning {
  CaseKind kind = CaseKind::other;
  std::optional<Direction> direction{};  ///< where data crosses the link one way

  [[nodiscard]] bool is_between_peers() const {
    using enum CaseKind;
    return kind == peer_copy || kind == one_to_all || kind == all_to_one || kind == peer_exchange;
  }

  bool operator==(CaseMeaning const&) const = default;
};

CaseMeaning meaning_of(std::string_view name);
inline bool is_kind(Result const& result, CaseKind kind) { return meaning_of(result.name).kind == kind; }
/// The built-in case with that meaning. Of two twins, it is the aligned one.
std::string case_name(CaseMeaning meaning);

/// One of two cases that differ only in alignment. A user's own may be twins too.
struct Twin {
  std::string_view stem;  ///< the part of the name that they share
  bool aligned;
};

std::optional<Twin> as_twin(std::string_view name);

/// The values of the axis "method".
enum class Method { driver, tuned, kernel, map, texture, global, texture_wide, plain, async, library };
template <>
inline constexpr auto names<Method> = spell<Method>();

/// `driver` where the result has no such axis, and nothing for a method of a user's own case.
std::optional<Method> method_of(Result const& result);

}  // namespace ferry
