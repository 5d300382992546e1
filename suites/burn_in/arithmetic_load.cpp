#include <fmt/format.h>

#include "base/random_seed.hpp"
#include "device/drain.hpp"
#include "results/burn_in.hpp"
#include "suites/burn_in/loads.hpp"
#include "suites/units/exercise.hpp"

namespace ferry::suites {
namespace {

class ArithmeticBurner final : public Burner {
 public:
  ArithmeticBurner(Device& device, Heartbeat& heartbeat) : Burner(device) {
    for (auto const& exercise : exercises_for(device)) {
      allow_for_doubt(exercise, [&] { add(device, exercise); });
      heartbeat.beat();
    }
    if (turns_.empty()) throw Unsupported("none of Ferry's kernels is known to work on this device");
  }

  double burn(std::uint64_t round) override {
    // Whether a unit errs depends on its operands.
    turns_[round % turns_.size()].work.renew(seed_ + round);
    for (auto& turn : turns_) turn.work.launch(turn.rounds);
    for (auto& turn : turns_) turn.work.fetch();
    queue().finish();

    std::uint64_t operations = 0;
    for (auto const& turn : turns_) {
      allow_for_doubt(turn.exercise, [&] { turn.work.check(); });
      operations += turn.work.operations();
    }
    return static_cast<double>(operations);
  }

  void describe(BurnIn& record) const override {
    record.types.clear();
    for (auto const& turn : turns_) record.types.push_back(turn.exercise.type);
    for (auto const& [type, doubt] : doubts_) add_doubt(record, fmt::format("in {}, {}", type, doubt));
  }

 private:
  struct Turn {
    Exercise exercise;
    LoadedWork work;
    std::uint64_t rounds;
  };

  void allow_for_doubt(Exercise const& exercise, std::function<void()> const& work) {
    auto const doubt = outcome_of(exercise, [&](TypeTest&) { work(); }).doubt;
    if (!doubt.empty()) doubts_.try_emplace(exercise.type, doubt);
  }

  void add(Device& device, Exercise const& exercise) {
    // The matrix units draw the most power, so they get most of the time.
    auto const rounds = exercise.is_matrix ? 4 * exercise.rounds : exercise.rounds;
    Turn turn{exercise, {device, queue(), exercise.make(queue()), seed_}, rounds};
    DrainOnError const draining(queue());
    turn.work.launch(rounds);
    queue().finish();
    turns_.push_back(std::move(turn));
  }

  std::uint64_t seed_ = random_seed();
  std::vector<Turn> turns_;
  std::map<std::string, std::string> doubts_;  ///< the first about each type
};

}  // namespace

std::unique_ptr<Burner> make_arithmetic_burner(Device& device, Heartbeat& heartbeat) {
  return std::make_unique<ArithmeticBurner>(device, heartbeat);
}

}  // namespace ferry::suites
