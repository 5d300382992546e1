#pragma once

#include "compare/compare.hpp"
#include "writers/document.hpp"
#include "writers/json.hpp"
#include "writers/wording.hpp"

namespace ferry {

Document summarise(Comparison const& comparison, RateUnit unit);
/// "fail: 1 slower, 3 same, at a threshold of 5%".
std::string describe(Comparison const& comparison);
Json to_json(Comparison const& comparison);
std::string render_csv(Comparison const& comparison);

}  // namespace ferry
