#include "exercise.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/arithmetic.hpp"
#include "device/kernel_errors.hpp"
#include "exact_chains.hpp"
#include "results/models.hpp"
#include "results/self_test.hpp"
#include "shared_memory.hpp"
#include "suites/matrix/architectures.hpp"
#include "suites/matrix/own_products.hpp"
#include "suites/shapes.hpp"

namespace ferry::suites {
namespace {

Exercise scalar_exercise(Device& device, NumberType type) {
  // A CPU's runtime may round a multiply-add of halves twice.
  bool const is_tried = is_tried_device(device.info()) && !(is_cpu(device) && type == NumberType::fp16);
  Exercise exercise{.type = std::string(name_of(type)),
                    .make = [&device, type](Queue&) { return std::make_unique<ExactChains>(device, type); },
                    .rounds = is_cpu(device) ? 1U : 16U,
                    .is_tried = is_tried};
  if (!is_cpu(device))
    exercise.make_for_pace = [&device, type](Queue&) { return std::make_unique<MultiplyAdds>(device, type); };
  return exercise;
}

Exercise matrix_exercise(Device& device, MatrixType type) {
  auto const& facts = device.info();
  return {.type = fmt::format("{}{}", matrix_prefix, name_of(type)),
          .make = [&device, type](Queue& queue) { return std::make_unique<OwnProducts>(device, queue, type); },
          .rounds = type == MatrixType::fp64 ? 64U : 256U,
          .is_tried = is_tried_architecture(facts),
          .is_due = facts.architecture.starts_with("sm_") && !is_older_than_own_kernels(facts),
          .is_matrix = true};
}

}  // namespace

bool is_tried_device(DeviceInfo const& device) {
  return device.vendor.starts_with("NVIDIA") || device.platform == "Portable Computing Language";
}

TypeTest outcome_of(Exercise const& exercise, std::function<void(TypeTest&)> const& work) {
  TypeTest test{exercise.type};
  try {
    work(test);
  } catch (SameWrongAnswer const& error) {
    if (exercise.is_tried) throw;
    test.doubt = fmt::format("the test has never run on such a device, so this may be Ferry's fault: {}", error.what());
  } catch (CompileError const& error) {
    if (exercise.is_tried) throw;
    test.doubt = error.what();
  } catch (OutOfMemory const& refusal) {
    test.doubt = refusal.what();
  } catch (Unsupported const& refusal) {
    (exercise.is_due ? test.doubt : test.skipped) = refusal.what();
  }
  return test;
}

std::vector<Exercise> exercises_for(Device& device) {
  std::vector<Exercise> all{{.type = std::string(shared_memory_type),
                             .make = [&device](Queue&) { return std::make_unique<SharedMemoryWork>(device); },
                             .rounds = 1,
                             .is_tried = is_tried_device(device.info())}};
  for (auto const type : {NumberType::fp32, NumberType::int32, NumberType::fp64, NumberType::fp16}) {
    if (has_type(device, type)) all.push_back(scalar_exercise(device, type));
  }
  for (auto const type : values_of<MatrixType>()) {
    if (!lacks_matrix_units(device.info(), type)) all.push_back(matrix_exercise(device, type));
  }
  return all;
}

LoadedWork::LoadedWork(Device& device, Queue& queue, std::unique_ptr<UnitWork> work, std::uint64_t seed)
    : queue_(&queue), work_(std::move(work)) {
  work_->renew(seed);
  auto const start = round_up(work_->output_bytes(), 256);
  auto const size = work_->operands().size;
  on_device_ = device.allocate(MemoryKind::device, start + size);
  on_host_ = device.allocate(MemoryKind::pinned, start + size);
  operands_ = on_device_.view().slice(start, size);
}

void LoadedWork::renew(std::uint64_t seed) {
  work_->renew(seed);
  rounds_ = 0;
}

void LoadedWork::launch(std::uint64_t rounds) {
  if (std::exchange(rounds_, rounds) == 0) {
    auto const staged = on_host_.view().slice(operands_.offset - on_device_.view().offset, operands_.size);
    std::copy_n(work_->operands().data(), staged.size, staged.data());
    queue_->copy(staged, operands_);
  }
  auto const output = on_device_.view().slice(0, work_->output_bytes());
  queue_->fill(output, poison);
  work_->launch(*queue_, operands_, output, rounds);
}

void LoadedWork::fetch() {
  auto const size = work_->output_bytes();
  std::fill_n(on_host_.view().data(), size, poison);
  queue_->copy(on_device_.view().slice(0, size), on_host_.view().slice(0, size));
}

}  // namespace ferry::suites
