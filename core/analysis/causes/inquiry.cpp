#include "analysis/causes/inquiry.hpp"

#include <algorithm>

namespace ferry::cause {

Results experiments(Inquiry const& inquiry, CaseMeaning meaning) {
  Results found;
  for (auto const& result : inquiry.evidence.investigation->experiments) {
    bool const timed = result.status == Status::ok && result.time && result.time->p50.count() > 0;
    if (timed && meaning_of(result.name) == meaning) found.push_back(&result);
  }
  return found;
}

Result const* copy_experiment(Inquiry const& inquiry, Direction direction, Method method) {
  auto const is_wanted = [&](Result const& copy) {
    return check::shows_link(copy) && method_of(copy) == method && find_axis(copy.axes, "numa") == nullptr;
  };
  return check::fastest(filter(experiments(inquiry, {CaseKind::host_copy, direction}), is_wanted));
}

Answer without_experiment(Inquiry const& inquiry, CaseMeaning meaning) {
  auto const& all = inquiry.evidence.investigation->experiments;
  auto const skipped = std::ranges::find_if(
      all, [&](Result const& each) { return each.status != Status::ok && meaning_of(each.name) == meaning; });
  return not_examined(skipped != all.end() ? skipped->reason : "the experiment was not made");
}

}  // namespace ferry::cause
