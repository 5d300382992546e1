#pragma once

#include <functional>
#include <list>
#include <mpi.h>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <ferry/units.hpp>

#include "base/clock.hpp"

namespace ferry::fleet {

/// A group of MPI processes. Its waits sleep, since MPI's own spin and would disturb a rank that is measuring.
class Ranks {
 public:
  explicit Ranks(MPI_Comm group) : group_(group) {}

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;

  // Every rank of the group calls each of these.
  /// Those that run on this machine, under this name.
  [[nodiscard]] Ranks on_host(std::string const& name) const;
  void meet() const;
  /// Returns whether all came in time. If not, only `abort` can end the job.
  [[nodiscard]] bool meet_within(Seconds limit) const;
  /// Rank 0's value.
  [[nodiscard]] int agree(int value) const;
  [[nodiscard]] std::string agree(std::string text) const;
  /// Each rank's text, for all.
  [[nodiscard]] std::vector<std::string> exchange(std::string const& text) const;
  /// Rank 0 takes each rank's text as it arrives, and after the deadline only what is on its way. It returns the ranks
  /// whose text never came; if there are any, only `abort` can end the job.
  std::set<int> collect(std::string const& text, std::function<void(int rank, std::string)> const& take,
                        Instant deadline = Instant::max());

  /// Ends every rank. One rank alone may call it.
  void abort(int code) const;

 private:
  [[nodiscard]] std::optional<std::string> receive(MPI_Status const& announced, Instant deadline);

  MPI_Comm group_;
  int collections_ = 0;
  std::list<std::string> abandoned_;  ///< MPI may still write to them
};

}  // namespace ferry::fleet
