#pragma once

#include <vector>

#include <ferry/trial.hpp>

#include "measure/runner/workshop.hpp"

namespace ferry {

/// The memory that one call of a case has taken, and the checks on it. The checks throw WrongData.
class Regions {
 public:
  Regions(Workshop& workshop, bool checking) : workshop_(workshop), checking_(checking) {}
  Regions(Regions const&) = delete;
  ~Regions();

  View take(Device& device, Trial::Role role, MemoryKind kind, std::uint64_t size, std::uint64_t offset,
            std::uint64_t seed);

  void poison_destinations();
  void check_pieces(View source, View target, std::vector<Piece> pieces);
  void check_guards();

  /// Of all regions, or only those in device memory.
  [[nodiscard]] std::uint64_t bytes(bool device_only) const;

 private:
  struct Region {
    Device* device;
    Trial::Role role;
    View whole;  ///< with the guards
    View inner;
    std::uint64_t seed;

    [[nodiscard]] View before() const { return whole.slice(0, inner.offset - whole.offset); }
    [[nodiscard]] View after() const;
  };

  [[nodiscard]] Region const& find(View view) const;

  Workshop& workshop_;
  bool checking_;
  std::vector<Region> regions_;
};

}  // namespace ferry
