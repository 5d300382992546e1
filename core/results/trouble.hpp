#pragma once

#include <string>
#include <utility>

#include "results/names.hpp"

namespace ferry {

inline Trouble make_trouble(FindingCode code, std::string message) {
  return {std::string(name_of(code)), std::move(message)};
}

/// A code from a later release still says that the run failed.
inline FindingCode code_of(Trouble const& trouble) {
  return find_name<FindingCode>(trouble.code).value_or(FindingCode::case_failed);
}

}  // namespace ferry
