#pragma once

#include <functional>
#include <mpi.h>
#include <string>
#include <vector>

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
  /// Rank 0's value.
  [[nodiscard]] int agree(int value) const;
  /// Each rank's text, for all.
  [[nodiscard]] std::vector<std::string> exchange(std::string const& text) const;
  /// Rank 0 takes each rank's text as it arrives.
  void collect(std::string const& text, std::function<void(std::string)> const& take) const;

 private:
  MPI_Comm group_;
};

}  // namespace ferry::fleet
