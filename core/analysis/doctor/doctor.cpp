#include <algorithm>
#include <set>

#include <boost/container_hash/hash.hpp>
#include <fmt/ranges.h>

#include <ferry/doctor.hpp>

#include "analysis/doctor/checks.hpp"
#include "analysis/doctor/conclude.hpp"
#include "analysis/doctor/examine.hpp"
#include "analysis/doctor/host_names.hpp"
#include "analysis/doctor/requirements.hpp"
#include "base/strings.hpp"
#include "results/doubt_words.hpp"
#include "results/merge.hpp"
#include "results/query.hpp"
#include "results/trouble.hpp"

namespace ferry {
namespace {

/// The same for two copies of one run, even if one has been through Ferry's JSON.
std::size_t fingerprint(Report const& report) {
  std::size_t hash = 0;
  boost::hash_combine(hash, report.context.date);
  for (auto const& device : report.devices)
    boost::hash_combine(hash, device.id + device.name + device.uuid + device.pci);
  for (auto const& result : report.results) {
    boost::hash_combine(hash, result.name + result.device);
    boost::hash_combine(hash, static_cast<float>(result.gb_per_s().value_or(0)));
  }
  return hash;
}

/// Two healthy nodes may print the same few figures, so those alone don't show that one log is a copy of another.
bool is_copy_of(std::string const& first, Report const& report, std::string const& source) {
  auto const has_uuid = [](DeviceInfo const& device) { return !device.uuid.empty(); };
  bool const was_converted = first.ends_with(".json") != source.ends_with(".json");
  return was_converted || !report.context.date.empty() || std::ranges::any_of(report.devices, has_uuid);
}

check::Origin origin_of(Report const& report, std::string const& source, std::optional<Moment> file_time) {
  auto const& context = report.context;
  check::Origin origin{source, context.job, context.imported_from, parse_date(context.date), file_time};
  for (auto const& burn_in : report.burn_ins) {
    if (!burn_in.periods.empty()) origin.burn_in = std::max(origin.burn_in, burn_in.periods.back().end);
  }
  return origin;
}

/// That has a finding of its own.
bool has_unfinished_burn_in(Report const& report) { return !std::ranges::all_of(report.burn_ins, &BurnIn::finished); }

Finding why_incomplete(Context const& context) {
  auto const doubt = std::ranges::find_if(
      context.notes, [](std::string const& note) { return note.find(doubt_words) != std::string::npos; });
  if (doubt != context.notes.end()) {
    return check::not_judged(FindingCode::not_measured, *doubt,
                             "Look into that reading, and run `ferry doctor` on that machine.");
  }
  return check::not_judged(FindingCode::not_measured, "The run ended before all its cases had.",
                           "Run it again, to its end.");
}

void check_ending(Report const& report, bool has_failure, check::Machine& machine) {
  machine.cut_short |= !check::checkup_ended(report);
  auto const& trouble = report.context.trouble;
  if (trouble && code_of(*trouble) == FindingCode::no_gpu) {
    machine.findings.push_back(check::not_judged(FindingCode::no_gpu, trouble->message, "`ferry devices` says why."));
  } else if (trouble) {
    machine.findings.push_back({.code = code_of(*trouble),
                                .severity = Severity::fail,
                                .message = trouble->message,
                                .advice = "Run `ferry doctor` on that machine, and see dmesg there.",
                                .cost = 1});
  } else if (!report.complete && !has_failure && !has_unfinished_burn_in(report)) {
    machine.findings.push_back(why_incomplete(report.context));
  }
}

/// Those that struck between two cases.
void check_freezes(Report const& report, check::Machine& machine) {
  auto freezes = report.freezes;
  std::erase_if(freezes, [&](Freeze const& freeze) { return find_device(report, freeze.device) != nullptr; });
  if (!freezes.empty()) machine.findings.push_back(check::freeze_finding(freezes));
}

/// A file can't have such a result, but a program's own report can.
void check_strays(Report const& report, check::Machine& machine) {
  DeviceIndex const devices(report);
  auto const is_stray = [&](Result const& result) { return devices.find(result.device) == nullptr; };
  if (auto const stray = std::ranges::find_if(report.results, is_stray); stray != report.results.end()) {
    machine.findings.push_back(check::not_judged(
        FindingCode::not_measured,
        fmt::format("There are results of '{}', which is not among the report's devices.", stray->device),
        "List each device in the report."));
  }
}

void add_unseen(std::vector<BusGpu> const& gpus, check::Machine& machine) {
  for (auto const& gpu : gpus) {
    if (std::ranges::count(machine.unseen, gpu) == 0) machine.unseen.push_back(gpu);
  }
}

/// By default `ferry run` and bandwidthTest list one device, however many there are.
bool lists_all_in_sight(Context const& context, std::size_t gpus) {
  return context.named_devices.empty() && !context.share && (gpus > 1 || !context.unseen_gpus.empty());
}

void note_count(std::set<check::KnownDevice*> const& gpus) {
  for (auto* gpu : gpus) {
    auto const [fewest, most] = gpu->listed_among.value_or(Interval<std::size_t>{gpus.size(), gpus.size()});
    gpu->listed_among = {std::min(fewest, gpus.size()), std::max(most, gpus.size())};
  }
}

Expectations expected_of(Context const& context, Expectations const& stated) {
  auto const required = requirements_of(stated, context.required);
  return {.link = required.link, .min_upload = required.min_upload, .min_download = required.min_download};
}

/// Which of a report's devices the user means.
struct Listing {
  check::Origin origin;
  std::set<DeviceInfo const*> selected{};
  std::set<std::string_view> named{};
  std::vector<check::Sighting> sightings{};  ///< of the selected

  [[nodiscard]] bool counts(DeviceInfo const& device) const {
    return device.kind != DeviceKind::cpu || named.contains(device.id);
  }
};

}  // namespace

struct Doctor::State {
  Expectations expected;
  std::optional<check::HostIndex> expected_hosts{};  ///< made for the first log that names no host
  check::Machines machines{};
  std::size_t runs = 0;
  std::map<std::size_t, std::string> sources{};  ///< of runs that name no host, by fingerprint
  std::set<std::string> notes{};
  std::vector<std::string> unmatched{};  ///< the selectors that no report has a device for
  std::set<std::string> choices{};       ///< every device, for saying so

  DeviceMatch match(Report const& report);
  std::string stated_host(Report const& report, std::string const& source);
  std::string first_source_of(Report const& report, std::string const& source);
  check::Machine& add_host(Report const& report, std::string const& host, DeviceList const& devices, Listing& listing);
  void add_run(Report const& report, std::string const& source, std::optional<Moment> file_time);
};

DeviceMatch Doctor::State::match(Report const& report) {
  if (expected.selectors.empty() || report.devices.empty()) return {.selected = list_of(report.devices)};
  auto match = match_devices(list_of(report.devices), expected.selectors);
  if (choices.empty()) unmatched = match.unmatched;
  std::erase_if(unmatched, [&](auto const& selector) { return std::ranges::count(match.unmatched, selector) == 0; });
  for (auto const& device : report.devices) choices.insert(device.id + "  " + device.name);
  return match;
}

/// By the report, or else by a file that is named after an expected host. Empty if neither says.
std::string Doctor::State::stated_host(Report const& report, std::string const& source) {
  if (!report.context.host.empty() || expected.host_names.empty()) return report.context.host;
  if (!expected_hosts) expected_hosts.emplace(expected.host_names);
  return expected_hosts->named_by_file(source, report.context.imported_from).value_or("");
}

/// A copy of a run takes the first one's name, and so adds nothing but what differs.
std::string Doctor::State::first_source_of(Report const& report, std::string const& source) {
  if (std::ranges::none_of(report.results, [](Result const& result) { return result.gb_per_s().has_value(); }))
    return source;
  auto const& first = sources.try_emplace(fingerprint(report), source).first->second;
  if (first == source) return source;
  bool const is_copy = is_copy_of(first, report, source);
  notes.insert(fmt::format("'{}' has the very figures of '{}', and {}.", source, first,
                           is_copy ? "counts once" : "is taken for another host's. Remove it if it is a copy"));
  return is_copy ? first : source;
}

check::Machine& Doctor::State::add_host(Report const& report, std::string const& host, DeviceList const& devices,
                                        Listing& listing) {
  auto const& context = report.context;
  auto const listed = std::ranges::count_if(devices, [&](DeviceInfo const* device) { return listing.counts(*device); });
  bool const whole = lists_all_in_sight(context, static_cast<std::size_t>(listed)) && context.unseen_gpus.empty();
  auto& machine = machines.find(host, devices, whole, listing.origin.source);
  machine.origins.push_back(listing.origin);
  add_unseen(context.unseen_gpus, machine);
  machine.required_devices = std::max(machine.required_devices, context.required.devices);
  if (listed == 0 && check::checkup_ended(report) && !context.share) machine.blind_runs.insert(listing.origin.source);

  std::set<check::KnownDevice*> gpus;
  for (auto const* device : devices) {
    auto& known = machine.recognise(*device, runs);
    if (listing.selected.contains(device)) listing.sightings.push_back({device, &known});
    if (!listing.counts(*device)) continue;
    known.counts = true;
    gpus.insert(&known);
  }
  if (lists_all_in_sight(context, gpus.size())) note_count(gpus);
  return machine;
}

void Doctor::State::add_run(Report const& report, std::string const& source, std::optional<Moment> file_time) {
  auto const& context = report.context;
  ++runs;
  if (!context.imported_from.empty()) notes.insert(context.notes.begin(), context.notes.end());

  Listing listing{.origin = origin_of(report, source, file_time)};
  auto const asked = match(report);
  listing.selected.insert(asked.selected.begin(), asked.selected.end());
  listing.named.insert(context.named_devices.begin(), context.named_devices.end());
  for (auto const* device : asked.named) listing.named.insert(device->id);

  auto const given_host = stated_host(report, source);
  auto const own_host = given_host.empty() ? first_source_of(report, source) : given_host;
  std::map<std::string, DeviceList> by_host;
  for (auto const& device : report.devices) by_host[device.host.empty() ? own_host : device.host].push_back(&device);
  if (by_host.empty()) by_host[own_host];

  std::vector<check::Machine*> own;
  own.reserve(by_host.size());
  for (auto const& [host, devices] : by_host) {
    own.push_back(&add_host(report, host, devices, listing));
    own.back()->nameless = given_host.empty() && host == own_host;
  }

  auto const& sightings = listing.sightings;
  check::examine(report, sightings, expected_of(context, expected));
  bool const has_failure = std::ranges::any_of(sightings, [](check::Sighting const& each) {
    return each.known->assessment.outcome(HealthCheck::data) == CheckOutcome::violated;
  });
  for (auto* machine : own) check_ending(report, has_failure, *machine);
  check_freezes(report, *own.front());
  check_strays(report, *own.front());
  // A fleet's diagnosis leaves them out, so they needn't take up memory until then.
  if (machines.size() > 1) {
    for (auto const& each : sightings) each.known->assessment.forget(check::is_habit);
  }
}

Doctor::Doctor(Expectations expected) : state_(std::make_unique<State>(State{std::move(expected)})) {
  if (state_->expected.max_age && !state_->expected.now) throw UsageError("max_age needs the present time, as `now`");
}

Doctor::~Doctor() = default;

void Doctor::add(Report const& report, std::string const& source, std::optional<Moment> file_time) {
  if (report.merged.empty()) return state_->add_run(report, source, file_time);
  for (auto const& run : unmerge(report)) {
    state_->add_run(run.report, run.file.empty() ? source : input_name(run.file), run.file_time);
  }
}

Diagnosis Doctor::diagnose() const {
  auto const& state = *state_;
  if (!state.unmatched.empty()) {
    throw NoDevice(fmt::format("no saved device matches '{}'; choose from:\n{}", state.unmatched[0],
                               fmt::join(state.choices, "\n")));
  }
  auto diagnosis = check::conclude(check::with_short_names(state.machines.named()), state.expected);
  diagnosis.judged_at = state.expected.now;
  diagnosis.notes.insert(diagnosis.notes.end(), state.notes.begin(), state.notes.end());
  return diagnosis;
}

Diagnosis diagnose(Report const& report, Expectations const& expected) {
  Doctor doctor(expected);
  doctor.add(report);
  return doctor.diagnose();
}

std::vector<Finding> findings_in(Report const& report) {
  // The machines need not be a fleet, so one that has fewer GPUs than another lacks none, and they may differ.
  auto findings = diagnose(report, {.devices = 0}).findings;
  std::erase_if(findings,
                [](Finding const& finding) { return finding.not_judged || finding.code == FindingCode::unlike_peers; });
  return findings;
}

}  // namespace ferry
