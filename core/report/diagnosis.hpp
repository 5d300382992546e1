#pragma once

#include "analysis/doctor/doctor.hpp"
#include "report/document.hpp"
#include "report/json.hpp"
#include "report/wording.hpp"

namespace ferry {

/// A line for each device of one host, or for each model of a fleet; then the findings, and the verdict.
Document summarise(Diagnosis const& diagnosis, RateUnit unit);
/// What the doctor can say of any results, without a verdict: they need not be those that it would have measured.
Document findings_of(Report const& report);
/// "fail (link-width on node7 cuda:1)": the verdict, and the finding that decides it.
std::string describe(Diagnosis const& diagnosis);

Json to_json(Diagnosis const& diagnosis);
std::string render_csv(Diagnosis const& diagnosis);

}  // namespace ferry
