#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <ferry/results.hpp>

#include "results/describe.hpp"
#include "results/names.hpp"

namespace ferry {

inline std::ostream& operator<<(std::ostream& out, Result const& result) {
  return out << describe(result) << ": " << to_string(result.status) << ' ' << result.reason;
}

namespace test {

using namespace testing;  // NOLINT(google-build-using-namespace)

template <typename Exception = UsageError>
auto Refuses(std::string const& text) {
  return ThrowsMessage<Exception>(HasSubstr(text));
}

inline auto IsVerified() { return AllOf(Field(&Result::status, Status::ok), Field(&Result::verified, true)); }

/// With the reason, and no figures.
inline auto Ended(Status status, std::string const& reason) {
  return AllOf(Field(&Result::status, status), Field(&Result::reason, HasSubstr(reason)),
               Field(&Result::time, std::nullopt), Field(&Result::bytes, std::nullopt));
}

}  // namespace test
}  // namespace ferry
