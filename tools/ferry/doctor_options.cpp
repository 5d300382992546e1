#include "tools/ferry/doctor_options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "cli/console.hpp"
#include "cli/host_list.hpp"
#include "cli/values.hpp"
#include "measure/context.hpp"
#include "report/diagnosis/diagnosis.hpp"
#include "results/link.hpp"

namespace ferry {
namespace {

Diagnosis no_diagnosis(std::string const& reason, Expectations const& expected) {
  Diagnosis diagnosis{.verdict = Verdict::unknown, .judged_at = expected.now};
  diagnosis.findings.push_back({.code = FindingCode::not_measured,
                                .severity = Severity::info,
                                .message = reason,
                                .advice = "Run the doctor again, to its end.",
                                .not_judged = true});
  for (auto const& host : expected.host_names) {
    diagnosis.nodes.push_back({.name = host, .address = host, .verdict = Verdict::unknown, .bad = true});
  }
  diagnosis.hosts = diagnosis.nodes.size();
  return diagnosis;
}

void note_nameless_bad_hosts(Diagnosis const& diagnosis, std::string const& program) {
  auto const is_nameless = [](JudgedHost const& node) { return node.bad && node.address.empty(); };
  auto const count = static_cast<std::uint64_t>(std::ranges::count_if(diagnosis.nodes, is_nameless));
  if (count == 0) return;
  note(
      fmt::format("{}: bad-hosts leaves out {} no host, such as '{}'. Name each log after its host, and give "
                  "--expect-hosts a host file",
                  program, counted(count, "log that names", "logs that name"),
                  std::ranges::find_if(diagnosis.nodes, is_nameless)->name));
}

}  // namespace

Flags DoctorOptions::flags() {
  using Text = std::string const&;
  Flags const own{{"link", "genGxW", "the PCIe link that each GPU should have, such as gen4x16",
                   [this](Text text) { expected.link = parse_link(text); }},
                  {"min-upload", "GB/s", "the least that a large pinned upload should reach",
                   [this](Text text) { expected.min_upload = parse_rate("min-upload", text); }},
                  {"min-download", "GB/s", "the same for a download",
                   [this](Text text) { expected.min_download = parse_rate("min-download", text); }},
                  {"expect-devices", "N", "the GPUs that each host should have",
                   [this](Text text) { expected.devices = parse_quantity("--expect-devices", text, 0, 4096); }},
                  {"expect-hosts", "N|FILE", "how many hosts should answer, or a host file that names them; repeatable",
                   [this](Text text) {
                     if (parse_digits(trim(text))) {
                       expect_hosts(text, expected);
                     } else {
                       host_files.push_back(text);
                     }
                   }},
                  {"max-age", "TIME", "the oldest result that can sign a host off (24h with --expect-hosts)",
                   [this](Text text) { expected.max_age = parse_age("max-age", text); }},
                  {"fail-on",
                   "VERDICT",
                   "fail (the default), or warn too",
                   [this](Text name) {
                     expected.warnings_fail = choose("verdict", name, {"fail", "warn"}) == "warn";
                   },
                   {"fail", "warn"}}};
  Flags const burning{{"duration", "TIME", "then a burn-in of this length, such as 10m",
                       [this](Text text) { burn_in = parse_duration("duration", text); }}};
  auto flags = own + watched(burning + device_flags(run) + sampling_flags(run), [this](Flag const& flag, Text) {
                 if (flag.name != "device") for_measuring.insert("--" + flag.name);
               });
  std::ranges::find(flags, "device", &Flag::name)->help = "an id (cuda:0) or part of a name; by default every GPU";
  std::ranges::find(flags, "max-time", &Flag::name)->help = "or after this much sampling for a result (0.1s)";
  return flags;
}

void DoctorOptions::prepare(Arguments const& inputs) {
  expected.now = std::chrono::system_clock::now();
  expected.job = job_name();
  for (auto const& file : host_files) outputs.protect(file);
  try {
    for (auto const& file : host_files) expect_hosts(file, expected);
  } catch (UsageError const& error) {
    give_up(inputs, error);
    throw;
  }
}

void DoctorOptions::withdraw_verdicts(Arguments const& inputs, std::string const& reason) const {
  auto const diagnosis = no_diagnosis(reason, expected);
  outputs.withdraw_verdicts(inputs, [&](Style const& style) { return render(diagnosis, style); });
}

void DoctorOptions::give_up(Arguments const& inputs, Error const& error) const {
  withdraw_verdicts(inputs, fmt::format("This run has no verdict: {}", error.what()));
  outputs.remove_empty_host_lists();
}

int DoctorOptions::exit_code(Diagnosis const& diagnosis, std::string const& program) const {
  auto const verdict = diagnosis.verdict;
  bool const strict = expected.warnings_fail;
  if (verdict == Verdict::pass || (verdict == Verdict::warn && !strict)) return exit_code::ok;
  auto const& findings = diagnosis.findings;
  auto const first =
      findings.empty() ? ""
                       : fmt::format(": {} {}", findings[0].message, findings[0].not_judged ? findings[0].advice : "");
  note(trim(fmt::format("{}: {}{}", program, describe(diagnosis), first)));
  bool const warned = std::ranges::count(findings, Severity::warn, &Finding::severity) != 0;
  return verdict == Verdict::unknown && !(strict && warned) ? exit_code::nothing : exit_code::failed;
}

int DoctorOptions::deliver(Diagnosis const& diagnosis, Report const* run, std::string const& program) const {
  bool const written = outputs.deliver([&](Style const& style) { return render(diagnosis, style, run); });
  bool lists_bad_hosts = false;
  outputs.check_formats([&](Format format) { lists_bad_hosts |= format == Format::bad_hosts; });
  if (lists_bad_hosts) note_nameless_bad_hosts(diagnosis, program);
  return written ? exit_code(diagnosis, program) : exit_code::failed;
}

}  // namespace ferry
