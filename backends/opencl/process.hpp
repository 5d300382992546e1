#pragma once

#include <utility>

#include "base/forks.hpp"

namespace ferry::opencl {

/// The process that started OpenCL. In a child of it the runtime's threads are gone, and its calls never return.
inline ProcessMark const& started_in() {
  static ProcessMark const mark;
  return mark;
}

inline void refuse_if_forked() { started_in().refuse_if_forked("OpenCL was started"); }

/// One of Boost.Compute's objects, which a forked child lets go without a call to the runtime.
template <typename Object>
class Owned : public Object {
 public:
  Owned() = default;
  Owned(Object object) : Object(std::move(object)) {}
  Owned(Owned const&) = default;
  Owned& operator=(Owned const&) = default;
  ~Owned() {
    if (started_in().forked()) this->get() = nullptr;
  }
};

}  // namespace ferry::opencl
