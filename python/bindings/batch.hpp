#pragma once

#include <array>
#include <unordered_map>

#include "blocks.hpp"
#include "reader.hpp"

namespace ferry::python {

/// The copies of one call, which go to the device together.
///
/// One rule gives their order: a copy follows the work on every queue of its two ends, and on the queue that was given.
class Batch {
 public:
  enum class Targets {
    given,
    new_ones,  ///< no other thread knows of them, and on the host they are pageable
    tied,      ///< the same, and sources that are the same memory get one target
  };

  /// `place` is a `ferry._places.Place`.
  Batch(nanobind::object const& place, Targets targets);

  [[nodiscard]] Reader& reader() { return reader_; }

  /// Their layouts match, and one is on a device.
  void add(Region const& source, Region const& target);
  /// Returns false, having done nothing, unless they are tensors for which PyTorch's own `copy_` is as fast.
  bool add_for_pytorch(Region const& source, Region const& target);
  /// Returns false, having done nothing, unless the blocks lie alike and without gaps, in memory that is apart.
  bool add_blocks(Region const& source, Region const& target, Blocks const& blocks);
  /// Gives the array that `make(layout)` returns with its region, and adds the copy into it.
  nanobind::object move(Region const& source, nanobind::handle make);
  /// Likewise a tensor on the device of `queue`, which `allocate(tensor)` makes, or PyTorch itself if that is None.
  /// Gives None for a tensor that `is_direct` or the reader turns down.
  nanobind::object upload_tensor(nanobind::handle tensor, nanobind::object const& queue, nanobind::handle allocate);
  /// The same on the host. One that is there already comes back itself.
  nanobind::object download_tensor(nanobind::handle tensor);

  /// `run` will wait for the work on that memory.
  void follow(Region const& region);
  /// Waits now for the queue that was given, and for the work on host memory, so that a library may read it.
  void wait_for(Region const* region);
  /// Blocks until the data has arrived. It is the last call.
  void run();

 private:
  using Queues = std::vector<nanobind::object>;

  struct End {
    View view;
    std::span<nanobind::object const> queues;  ///< where work on it may be
  };

  End end_of(Region const& region, OpenDevice const& copier, bool is_new);
  std::span<nanobind::object const> queues_on_pinned(Region const& region);
  /// Returns the two views, and the copies that they are to join.
  std::pair<ViewPair, Copies&> prepare(Region const& source, Region const& target);
  nanobind::object move_tensor(Region source, nanobind::object const& queue, nanobind::handle allocate);
  [[nodiscard]] nanobind::object tied_to(Region const& source) const;
  void note_result(Region source, nanobind::object const& result);

  Reader reader_;
  Targets targets_;
  nanobind::object given_;
  Queues followed_;
  std::array<std::optional<Queues>, 2> on_pinned_;           ///< for other arrays, and for tensors
  std::vector<std::pair<nanobind::object, Copies>> copies_;  ///< by their queue
  std::vector<std::pair<nanobind::object, nanobind::object>> for_pytorch_;
  Queues to_finish_;  ///< in which PyTorch leaves a part of those
  std::vector<nanobind::object> owners_;
  std::unordered_multimap<Handle, std::pair<Region, nanobind::object>> results_;
};

/// Whether a Batch is the fastest way. Otherwise the arrays' libraries have work to do first or afterwards.
bool is_direct(Region const& source, Region const& target);

}  // namespace ferry::python
