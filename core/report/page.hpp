#pragma once

#include "report/document.hpp"
#include "report/wording.hpp"

namespace ferry {

/// A report for sending to someone: the headline figures, `judgement`, charts, and then every figure.
Document page_of(Report const& report, Document const& judgement, RateUnit unit);

}  // namespace ferry
