#include "cli/session.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <unistd.h>

#include <fmt/chrono.h>

#include "cli/console.hpp"
#include "cli/crash_note.hpp"
#include "measure/topology/observe.hpp"
#include "results/query.hpp"

namespace ferry {
namespace {

std::string shell_word(std::string const& word) {
  if (!word.empty() && word.find_first_of(" \t\n*?[]{}()<>|&;$`\\\"'#~!") == std::string::npos) return word;
  std::string quoted;
  for (char const c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return '\'' + quoted + '\'';
}

}  // namespace

std::string host_name() {
  if (auto const* const given = std::getenv("FERRY_HOST"); given != nullptr && *given != 0) return given;
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Invocation invocation_of(std::string program, int argc, char const* const* argv) {
  Invocation invocation{std::move(program), {argv + std::min(argc, 1), argv + argc}, {}};
  for (int i = 0; i < argc; ++i) invocation.command += (i == 0 ? "" : " ") + shell_word(argv[i]);
  return invocation;
}

Session::Session(Invocation const& invocation, RunOptions const& options, Outputs const& outputs,
                 std::vector<Backend> backends, RenderReport render)
    : program_(invocation.program),
      options_(options),
      outputs_(outputs),
      render_(std::move(render)),
      report_{.context = {.ferry_version = version(),
                          .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                          .host = host_name(),
                          .command = invocation.command,
                          .seed = options.sampling.seed,
                          .cpus = usable_cpus(),
                          .check_every = options.sampling.check == Check::every_sample}},
      supervisor_(pulse_, options.timeout,
                  {.to_signal =
                       [this](int signal) {
                         return stop(exit_code::signal_base + signal, fmt::format("stopped by signal {}", signal));
                       },
                   .to_hang = [this] { return stop_hung(); },
                   .to_time_passing =
                       [this] {
                         std::unique_lock const lock(mutex_, std::try_to_lock);
                         if (lock && current_) progress_.offer(report_.results.size(), planned_, describe(*current_));
                       }}),
      backends_(std::move(backends)),
      runner_(options.sampling, pulse_) {
  turn_to(std::nullopt);
}

void Session::turn_to(std::optional<Result> result) {
  std::scoped_lock const lock(mutex_);
  current_ = std::move(result);
  note_on_crash(program_ + ": crashed " + (current_ ? "in " + describe(*current_) : "outside any case"));
}

Render Session::renderer() const {
  return [this](Style const& style) { return render_(report_, style); };
}

void Session::edit(std::function<void(Report&)> const& change) {
  std::scoped_lock const lock(mutex_);
  change(report_);
}

DeviceChoice Session::choose_devices() {
  auto choice = ferry::choose_devices(backends_, options_.devices);
  pulse_.beat();
  edit([&](Report& report) { report.context.named_devices = choice.named; });
  for (auto const& text : choice.notes) note(program_ + ": " + text);
  return choice;
}

void Session::observe_devices() {
  std::set<std::string> seen;
  for (auto const& batch : plan_) {
    for (auto const& device : batch.front().devices) {
      auto const& id = device->info().id;
      if (!seen.insert(id).second) continue;
      edit([&](Report& report) {
        activity_ = "loading the link of " + id;
        if (find_device(report, id) == nullptr) report.devices.push_back(device->info());
      });
      auto const place = std::ranges::find(report_.devices, id, &DeviceInfo::id);
      auto facts = *place;
      observe(*device, facts);
      pulse_.beat();
      edit([&](Report&) { *place = facts; });
    }
  }
  edit([&](Report&) { activity_ = "releasing a device's resources"; });
}

void Session::run(Batch batch, std::function<void(std::size_t, Result)> const& keep) {
  auto const starting = [&](Result const& result) {
    turn_to(Result{result.name, result.device, result.peer, result.axes, result.clock});
  };
  auto const finished = [&](std::size_t place, Result result) {
    std::scoped_lock const lock(mutex_);
    keep(place, std::move(result));
    turn_to(std::nullopt);
  };
  runner_.run(std::move(batch), {starting, finished});
  update_files();
}

void Session::measure(std::vector<Batch> plan) {
  plan_ = std::move(plan);
  edit([&](Report&) {
    for (auto const& batch : plan_) planned_ += batch.size();
  });
  observe_devices();
  for (auto const& batch : plan_) {
    // Results arrive as they finish, and are kept in the plan's order.
    std::vector<std::size_t> places;
    run(batch, [&](std::size_t place, Result result) {
      auto const later = std::ranges::count_if(places, [&](std::size_t other) { return other > place; });
      report_.results.insert(report_.results.end() - later, std::move(result));
      places.push_back(place);
    });
  }
  observe_devices();
}

void Session::measure_again(std::set<std::size_t> const& places) {
  std::size_t first = 0;
  for (auto const& batch : plan_) {
    if (places.lower_bound(first) != places.lower_bound(first + batch.size())) {
      run(batch, [&](std::size_t place, Result result) {
        // Wrong data counts wherever it shows, and a skip can't clear a suspect.
        auto& old = report_.results.at(first + place);
        bool const wanted = places.contains(first + place) && result.status == Status::ok;
        if (wanted || (result.status == Status::failed && old.status == Status::ok)) old = std::move(result);
      });
    }
    first += batch.size();
  }
  if (!places.empty()) observe_devices();
}

/// Rewriting a long sweep's files after every batch would take longer than measuring it.
void Session::update_files() {
  auto const start = steady_now();
  if (start < next_update_) return;
  auto const excuse = supervisor_.excuse();
  std::scoped_lock const lock(mutex_);
  outputs_.update(renderer());
  next_update_ = start + (steady_now() - start) * 10;
}

bool Session::conclude() {
  auto const excuse = supervisor_.excuse();
  bool saved = false;
  edit([&](Report& report) {
    report.complete = true;
    progress_.clear();
    saved = outputs_.save(renderer());
    concluded_ = true;
  });
  // Without the lock, so that a signal still ends a program whose reader has stopped reading.
  return outputs_.show(renderer()) && saved;
}

int Session::stop(int code, std::string const& message) {
  mutex_.lock();  // for good: the process ends
  note(program_ + ": " + message);
  if (concluded_) return code;
  std::ignore = outputs_.save(renderer());
  std::ignore = outputs_.show(renderer());
  return code;
}

int Session::stop_hung() {
  mutex_.lock();
  auto const reason = fmt::format("timed out: an operation took more than {} s (--timeout)", options_.timeout.count());
  auto const message = (current_ ? describe(*current_) : activity_) + " " + reason;
  if (current_) {
    current_->status = Status::failed;
    current_->reason = reason;
    // It may have figures from before it was measured again.
    std::erase_if(report_.results, [&](Result const& result) { return describe(result) == describe(*current_); });
    report_.results.push_back(*current_);
  } else {
    report_.context.trouble = {"no-response", message};
  }
  return stop(exit_code::failed, message);
}

int judge_run(Report const& report, std::string const& program) {
  if (auto const failed = results_with(report, Status::failed); !failed.empty()) {
    note(fmt::format("{}: {} of {} results failed; the first is {}: {}", program, failed.size(), report.results.size(),
                     describe(*failed[0]), failed[0]->reason));
    return exit_code::failed;
  }
  if (!results_with(report, Status::ok).empty()) return exit_code::ok;
  note(fmt::format("{}: nothing was measured{}", program,
                   report.results.empty() ? "" : ", as every case was skipped: " + report.results[0].reason));
  return exit_code::nothing;
}

}  // namespace ferry
