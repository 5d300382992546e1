#pragma once

#include <dlfcn.h>

namespace ferry {

/// Under `ferry trace`, it marks the copies that this thread makes in a scope as Ferry's own, which need no advice.
class OwnCopies {
 public:
  OwnCopies() { count(1); }
  OwnCopies(OwnCopies const&) = delete;
  ~OwnCopies() { count(-1); }

 private:
  static void count(int scopes) {
    static auto* const tell_trace = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "ferry_count_own_scopes"));
    if (tell_trace != nullptr) tell_trace(scopes);
  }
};

}  // namespace ferry
