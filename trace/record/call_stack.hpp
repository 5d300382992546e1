#pragma once

#include "common/ledger.hpp"

namespace ferry::trace {

/// This thread's stack: Python's where it has one, and else that of the machine code.
TextId current_stack(Ledger& ledger);

}  // namespace ferry::trace
