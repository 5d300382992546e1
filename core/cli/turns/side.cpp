#include "cli/turns/side.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <set>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <fmt/format.h>

#include <ferry/backends.hpp>

#include "base/shell_words.hpp"
#include "cli/console.hpp"
#include "cli/turns/messages.hpp"
#include "measure/context.hpp"
#include "measure/plan/spelling.hpp"
#include "measure/runner/runner.hpp"
#include "measure/runner/sampler.hpp"
#include "results/statistics.hpp"

namespace ferry {
namespace {

/// What a flag decides. A side's own flags win over those that it is sent, subject by subject.
std::string subject_of(std::string const& flag, std::string const& value) {
  if (flag == "backend") return "device";
  return flag == "axis" ? value.substr(0, value.find('=')) : flag;
}

/// Beside a busy core, Linux puts PoCL's threads together or apart by chance, which changes a kernel's time by half.
/// PoCL binds its nth thread to the nth CPU, and may abort if the process can't have that one.
void keep_pocls_threads_in_place() {
  constexpr std::array counts_of_threads{"POCL_MAX_PTHREAD_COUNT", "POCL_PTHREAD_MIN_THREADS", "POCL_CPU_MAX_CU_COUNT",
                                         "POCL_CPU_MIN_CU_COUNT", "POCL_MAX_COMPUTE_UNITS"};
  if (std::ranges::any_of(counts_of_threads, [](char const* name) { return std::getenv(name) != nullptr; })) return;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) != get_nprocs()) return;
  for (std::size_t cpu = 0; std::cmp_less(cpu, get_nprocs()); ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) return;
  }
  setenv("POCL_AFFINITY", "1", 0);
}

class SideOfTurns {
 public:
  /// From now on, what the program prints goes to standard error.
  SideOfTurns() : outbox_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    // Stuck in a driver, it would not see its input end.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    say({Verb::hello});
  }

  Arguments receive_flags() { return parse_shell_words(next().text); }

  void serve(std::vector<Point> const& points, Sampling sampling) {
    sampling.iterations = 1;
    sampling.warmup_iterations = 0;
    Heartbeat heartbeat;
    Runner runner(sampling, heartbeat);
    Axes last;
    while (auto const message = inbox_.receive()) {
      auto const& point = points.at(static_cast<std::size_t>(message->numbers(1).front()));
      // The first axis is the size, and new memory can take longer to get than all the turns do.
      if (point.axes.empty() || last.empty() || point.axes.front() != last.front()) runner.release_memory();
      last = point.axes;
      // The runner calls a case again if the device's clock turns out to be of no use.
      runner.guide_samples([this, first = true](Sampler const& sampler) mutable {
        if (std::exchange(first, false)) take_samples(sampler);
      });
      say(message_of(Verb::result, {.devices = {point.devices.front()->info()}, .results = runner.run({{point}})}));
    }
  }

  void say(Message const& message) const {
    if (!send(outbox_, message)) std::_Exit(exit_code::failed);
  }

 private:
  Message next() {
    auto message = inbox_.receive();
    if (!message) std::_Exit(exit_code::failed);
    return std::move(*message);
  }

  void take_samples(Sampler const& sampler) {
    say({Verb::ready});
    for (auto message = next(); message.verb == Verb::sample; message = next()) {
      auto const counts = message.numbers(2);
      for (int i = 0; i < counts[0]; ++i) sampler.warm_up_once();
      std::vector<Nanoseconds> own;
      std::vector<Nanoseconds> on_host;
      for (int i = 0; i < counts[1]; ++i) {
        own.push_back(sampler.sample());
        on_host.push_back(sampler.stopwatch.host_time());
      }
      say({Verb::took, fmt::format("{:f} {:f}", std::max(median(own).count(), 0.0), median(on_host).count())});
    }
  }

  int outbox_;
  Inbox inbox_{STDIN_FILENO};
};

/// The other side may have cases that this one lacks.
std::vector<Point> plan_own_points(Group const& group, RunOptions const& options, Report& outline) {
  auto selection = as_declared(group, options.selection);
  std::erase_if(selection.cases, [&](std::string const& pattern) {
    return std::ranges::none_of(group.cases, [&](Case const& test) { return is_selected({pattern}, test.name); });
  });
  if (selection.cases.empty() && !options.selection.cases.empty()) return {};

  auto const choice = choose_devices(backends(), options.devices);
  outline.context.notes = choice.notes;
  outline.context.named_devices = choice.named;
  outline.context.survey = is_survey(group, selection);
  std::vector<Point> points;
  for (auto const& batch : make_plan(group, selection, choice)) points.insert(points.end(), batch.begin(), batch.end());
  return points;
}

void add_to_outline(Point const& point, Sampling const& sampling, Report& outline) {
  for (auto const& device : point.devices) {
    if (std::ranges::count(outline.devices, device->info().id, &DeviceInfo::id) == 0) {
      outline.devices.push_back(device->info());
    }
  }
  auto& blank = outline.results.emplace_back(blank_result(point));
  blank.clock = sampling.clock.value_or(blank.clock);
  blank.status = Status::skipped;
  blank.reason = "the run ended before its turn";
}

/// It takes a GPU's driver a while, and here both sides do it at once.
void open_devices(std::vector<Point> const& points) {
  std::set<std::shared_ptr<Device>> devices;
  for (auto const& point : points) devices.insert(point.devices.begin(), point.devices.end());
  for (auto const& device : devices) {
    try {
      std::ignore = device->make_queue();
    } catch (Unsupported const&) {
      // Its cases meet that too, and are skipped for it.
    }
  }
}

}  // namespace

bool is_a_side(Invocation const& invocation) { return std::ranges::count(invocation.arguments, as_a_side) != 0; }

int take_turns(Invocation invocation, Group const& group, RunOptions& options, Flags const& measuring, Flags others) {
  keep_pocls_threads_in_place();
  SideOfTurns side;
  std::erase(invocation.arguments, as_a_side);
  for (auto& flag : others) flag.take = [](std::string const&) {};
  std::set<std::string> decided;
  auto const note_subject = [&](Flag const& flag, std::string const& value) {
    decided.insert(subject_of(flag.name, value));
  };
  parse_arguments(invocation.arguments, {invocation.program, "", watched(measuring, note_subject) + others});

  auto undecided = measuring;
  for (auto& flag : undecided) {
    flag.take = [&, name = flag.name, take = flag.take](std::string const& value) {
      if (!decided.contains(subject_of(name, value))) take(value);
    };
  }
  parse_arguments(side.receive_flags(), {invocation.program, "", undecided});

  Report outline{.context = new_context(options.sampling)};
  outline.context.labels = options.labels;
  auto const points = plan_own_points(group, options, outline);
  for (auto const& point : points) add_to_outline(point, options.sampling, outline);
  open_devices(points);
  side.say(message_of(Verb::plan, outline));
  side.serve(points, options.sampling);
  return exit_code::ok;
}

}  // namespace ferry
