#pragma once

#include <vector>

#include <ferry/trial.hpp>

#include "measure/runner/resources.hpp"

namespace ferry {

/// The memory that one call of a case has taken, and the checks on it. The checks throw WrongData.
///
/// Each region lies between two *guards*: a page or more that no copy may touch.
class Regions {
 public:
  Regions(Resources& resources, bool checking) : resources_(resources), checking_(checking) {}
  Regions(Regions const&) = delete;
  ~Regions();

  View take(Device& device, Trial::Role role, MemoryKind kind, std::uint64_t size, std::uint64_t offset,
            std::uint64_t seed);

  void poison_destinations();
  void check_pieces(View source, View target, std::vector<Piece> pieces);
  void check_guards();

  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] std::uint64_t device_bytes() const;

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

  Resources& resources_;
  bool checking_;
  std::vector<Region> regions_;
};

}  // namespace ferry
