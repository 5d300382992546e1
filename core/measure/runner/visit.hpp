#pragma once

#include "measure/runner/regions.hpp"
#include "measure/runner/series.hpp"

namespace ferry {

class Stopwatch;

/// The runner's side of a Trial: one call of a case.
class Visit final : public Trial {
 public:
  Visit(Workshop& workshop, Sampling const& sampling, Point const& point, Series& series);
  Visit(Visit const&) = delete;
  /// Waits for queued work, which after an exception may still use the trial's memory.
  ~Visit() override;

  /// Calls the case, and then checks the guards.
  void run();

  [[nodiscard]] std::uint64_t number(std::string_view axis) const override;
  [[nodiscard]] std::string const& choice(std::string_view axis) const override;
  [[nodiscard]] std::size_t device_count() const override { return point_.devices.size(); }
  std::uint64_t next_seed() override;
  void before_each(Operation reset) override { resets_.push_back(std::move(reset)); }
  void flush_cache() override { flushing_ = true; }
  void measure(std::vector<Lane> const& lanes) override;
  void expect_pieces(View source, View target, std::vector<Piece> pieces) override;
  void expect(std::function<void()> const& check) override;
  void metric(std::string const& name, double value) override { series_.result.metrics[name] = value; }
  void warn(std::string const& warning) override { series_.warn(warning); }

 private:
  [[nodiscard]] Device& device_at(std::size_t index) const override;
  Queue& queue_at(std::size_t device) override { return workshop_.queue(device_at(device)); }
  View take(Role role, MemoryKind kind, std::uint64_t size, std::uint64_t offset, std::size_t device) override;
  std::shared_ptr<void>& kept(std::type_index key, Lifetime lifetime) override {
    return lifetime == Lifetime::run ? workshop_.kept[{point_.devices[0], key}] : series_.kept[key];
  }

  void mind_cache(Work const& work);
  void take_samples(std::vector<Lane> const& lanes);
  void finish_queues();
  void drain_queues();
  void reset();
  void record(Stopwatch& stopwatch);
  Nanoseconds time_alone(Stopwatch& stopwatch, std::size_t lane);

  Workshop& workshop_;
  Sampling const& sampling_;
  Point const& point_;
  Series& series_;
  Regions regions_;
  std::vector<Operation> resets_;
  std::uint64_t seeds_ = 0;
  bool flushing_ = false;
  bool measured_ = false;
  bool checked_ = false;
};

}  // namespace ferry
