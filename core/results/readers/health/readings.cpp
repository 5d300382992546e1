#include "results/readers/health/readings.hpp"

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "results/error_counts.hpp"
#include "results/readers/imported.hpp"
#include "results/readers/log/matrix.hpp"
#include "results/readers/log/pattern.hpp"

namespace ferry::readers::health {
namespace {

std::uint64_t first_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  return parse_digits(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

/// The 0 and 2 of "Fail - GPUs: 0, 2".
std::vector<std::size_t> gpu_numbers(std::string_view text) {
  text = after(text, "GPU");
  consume(text, "s");
  consume(text, ":");
  std::vector<std::size_t> numbers;
  for (auto const& item : split(text.substr(0, text.find_first_not_of("0123456789, ")), ',')) {
    if (auto const number = parse_digits(item); number && *number < most_devices) numbers.push_back(*number);
  }
  return numbers;
}

/// The first in the line, with a domain of at least four digits. An Xid's has no function.
std::string address_in(std::string_view line) {
  auto const of_xid = std::string(after(line, "(PCI:").substr(0, 10)) + ".0";
  auto found = leading_address(of_xid);
  for (std::size_t i = 0; i < line.size() && found.empty(); ++i) {
    if (i == 0 || line[i - 1] == ' ') found = leading_address(line.substr(i));
  }
  if (found.empty()) return {};
  auto const full = (found.size() == 7 ? "0000:" : "") + lower(found);
  return full.substr(std::min(full.find_first_not_of('0'), full.find(':') - 4));
}

std::string_view vendor_in(std::string_view line) {
  if (contains(line, "NVIDIA") || contains(line, "NVRM") || contains(line, "nvidia ") || contains(line, " Xid ")) {
    return "NVIDIA";
  }
  return contains(line, "Advanced Micro Devices") || contains(line, "amdgpu") ? "AMD" : "";
}

/// From the first "16GT/s" and the first " x16". What is not there is 0.
LinkSpeed speed_in(std::string_view text) {
  constexpr auto rates = std::to_array<std::uint64_t>({2, 5, 8, 16, 32, 64});
  auto const before = trim(text.substr(0, text.find("GT/s")));
  auto const place = std::ranges::find(rates, first_number(before.substr(before.rfind(' ') + 1))) - rates.begin();
  auto const generation = static_cast<std::size_t>(place) + 1;
  return {generation <= rates.size() ? generation : 0, first_number(after(text, " x"))};
}

/// A benchmark has no bad kernel.
bool blames_a_program(std::string_view text) {
  constexpr auto benchmarks =
      std::to_array<std::string_view>({"nvbandwidth", "bandwidthTest", "p2pBandwidth", "gpu_burn", "ferry"});
  auto const program = after(text, "name=");
  bool const in_benchmark = std::ranges::any_of(benchmarks, [&](auto name) { return program.starts_with(name); });
  return !in_benchmark && is_a_programs_xid(first_number(after(text, "): ")));
}

/// Of several readings, the generation is the highest, since an idle link lowers it. The width is the lowest.
void take_speed(LinkSpeed read, Link& link) {
  link.speed.generation = std::max(link.speed.generation, read.generation);
  if (read.width != 0 && (link.speed.width == 0 || read.width < link.speed.width)) link.speed.width = read.width;
}

void take_max(LinkSpeed read, Link& link) {
  link.max = {std::max(link.max.generation, read.generation), std::max(link.max.width, read.width)};
}

/// Of "proc'd: 900 (5100 Gflop/s) - 300 (1700 Gflop/s)".
std::vector<std::uint64_t> rates_in(std::string_view text) {
  std::vector<std::uint64_t> rates;
  for (text = after(text, "("); !text.empty() && rates.size() < most_devices; text = after(text, "(")) {
    if (starts_with_pattern(text, "# Gflop/s)")) rates.push_back(first_number(text));
  }
  return rates;
}

class SignReader {
 public:
  void add(Line const& line) {
    whole_ = {line.prefix.begin(), line.body.end()};
    auto const found = find_sign(whole_, scope_);
    if (!found) return;
    sign_ = found->sign;
    body_ = whole_.substr(found->start);
    line_ = line.number;
    scope_ = sign_->opens.value_or(scope_);
    readings_.has_heading |= sign_->opens || sign_->effect == Effect::gpu || sign_->effect == Effect::gpu_count;
    take_effect();
  }

  Readings finish() {
    judge_rates();
    return std::move(readings_);
  }

 private:
  void take_effect() {
    switch (sign_->effect) {
      case Effect::heading:
        return;
      case Effect::gpu:
      case Effect::other_device:
        return open_device();
      case Effect::gpu_number:
        readings_.numbered_gpus = std::max<std::size_t>(readings_.numbered_gpus, first_number(body_) + 1);
        if (auto const end = body_.find(" (UUID"); end != nowhere) models_.insert(after(body_.substr(0, end), ": "));
        return;
      case Effect::gpu_count:
        readings_.gpu_counts.insert(first_number(body_));
        return judge_rates();
      case Effect::gpu_list:
        readings_.gpu_counts.insert(split(body_, ',').size());
        return;
      case Effect::link_max:
        return add_link_max();
      case Effect::link_now:
        return take_speed(speed(), subject().link);
      case Effect::link_at_boot:
        take_speed({.width = speed().width}, subject().link);
        return take_max(speed_in(after(body_, " with ")), subject().link);
      case Effect::throttling:
        subject().throttling.emplace(sign_->cause);
        return;
      case Effect::count:
        return add_count();
      case Effect::event:
        subject().counts[sign_].before = ++subject().counts[sign_].after;
        return;
      case Effect::remap_pending:
        subject().remapping = subject().remapping.value_or(Remapping::pending);
        return;
      case Effect::remap_failed:
        subject().remapping = Remapping::failed;
        return;
      case Effect::xid:
        return add_xid();
      case Effect::doubt:
      case Effect::failure:
        return raise(subject());
      case Effect::numbered_failure:
      case Effect::numbered_doubt:
        return raise_by_number();
      case Effect::rates:
        rates_ = rates_in(body_);
        rates_line_ = line_;
        return;
    }
  }

  std::size_t place_of(std::string const& key, Subject fresh) {
    auto const [found, is_new] = places_.try_emplace(key, readings_.subjects.size());
    fresh.tool = sign_->tool;
    fresh.line = line_;
    if (is_new && fresh.tool == Monitor::lspci && fresh.pci.empty()) ++readings_.nameless_links;
    if (is_new) readings_.subjects.push_back(std::move(fresh));
    return found->second;
  }

  std::size_t place_at(std::string const& pci, std::string_view vendor) {
    auto const place = place_of(pci, {.pci = pci});
    if (!vendor.empty()) readings_.subjects[place].vendor = vendor;
    return place;
  }

  /// The kernel names a device in each line. nvidia-smi and lspci name it once, unless grep has dropped that line.
  Subject& subject() {
    auto const tool = sign_->tool;
    auto const pci = tool == Monitor::dmesg ? address_in(whole_) : "";
    if (!pci.empty()) return readings_.subjects[place_at(pci, vendor_in(whole_))];
    auto const open = open_.find(tool);
    return readings_.subjects[open != open_.end() ? open->second : place_of(std::string(name_of_monitor(tool)), {})];
  }

  void open_device() {
    auto const vendor = sign_->tool == Monitor::nvidia_smi ? "NVIDIA" : vendor_in(body_);
    bool const is_gpu = sign_->effect == Effect::gpu && !vendor.empty();
    auto const place = place_at(address_in(body_), is_gpu ? vendor : "");
    readings_.subjects[place].listed |= is_gpu;
    open_[sign_->tool] = place;
    has_link_cap_ = false;
    // A device that no longer answers reads as all ones.
    if (contains(body_, "(rev ff)")) raise(readings_.subjects[place]);
  }

  [[nodiscard]] LinkSpeed speed() const {
    if (sign_->needs == Scope::generation) return {.generation = first_number(body_)};
    if (sign_->needs == Scope::width) return {.width = first_number(body_)};
    return speed_in(body_);
  }

  /// A device has one LnkCap, so a second is of one whose own line is missing.
  void add_link_max() {
    if (sign_->tool == Monitor::lspci && std::exchange(has_link_cap_, true)) {
      open_[Monitor::lspci] = place_of(fmt::format("line {}", line_), {});
    }
    take_max(speed(), subject().link);
  }

  void add_count() {
    // A lifetime's errors may have been mended long ago. Those that left a mark are among the remapped rows.
    bool const ecc = sign_->counter == ErrorKind::ecc_corrected || sign_->counter == ErrorKind::ecc_uncorrected;
    if (ecc && scope_ == Scope::lifetime) return;
    auto const value = first_number(after(body_, ":"));
    auto& count = subject().counts.try_emplace(sign_, ErrorCount{value, value}).first->second;
    count.after = std::max(count.after, value);
  }

  void add_xid() {
    if (!blames_a_program(body_)) return raise(subject());
    auto const code = first_number(after(body_, "): "));
    if (!noted_xids_.insert(code).second) return;
    readings_.notes.push_back(
        note_at(line_, fmt::format("Xid {} comes of a program's own fault, and is not held against the GPU", code)));
  }

  void raise_by_number() {
    auto const numbers = gpu_numbers(body_);
    if (numbers.empty()) raise(subject());
    for (auto const number : numbers) {
      if (is_certain()) readings_.failed_by_number.insert(sign_->tool);
      raise(numbered(number));
    }
  }

  Subject& numbered(std::size_t number) {
    return readings_.subjects[place_of(fmt::format("number {}", number), {.number = number})];
  }

  /// Those of gpu-burn's last line of progress, since the GPUs don't start at the same time.
  void judge_rates() {
    constexpr double least_share = 0.7;
    auto const rates = std::exchange(rates_, {});
    if (rates.empty() || models_.size() > 1) return;
    auto const best = std::ranges::max(rates);
    for (std::size_t number = 0; number < rates.size(); ++number) {
      if (static_cast<double>(rates[number]) >= least_share * static_cast<double>(best)) continue;
      auto text = fmt::format("GPU {} ran at {} Gflop/s, and the best at {}", number, rates[number], best);
      numbered(number).alarms.push_back({Monitor::gpu_burn, rates_line_, std::move(text), false});
    }
  }

  [[nodiscard]] bool is_certain() const {
    return sign_->effect != Effect::doubt && sign_->effect != Effect::numbered_doubt;
  }

  void raise(Subject& accused) const {
    bool const certain = is_certain();
    auto const is_like = [&](Alarm const& alarm) { return alarm.tool == sign_->tool && alarm.certain == certain; };
    if (std::ranges::none_of(accused.alarms, is_like)) accused.alarms.push_back({sign_->tool, line_, quote(), certain});
  }

  /// A row of dcgmi's names its test before the phrase, and gpu-burn has its count of errors there.
  [[nodiscard]] std::string quote() const {
    auto const start = whole_.find(sign_->tool == Monitor::dcgmi ? "|" : "errors: ");
    return shortened(whole_.substr(std::min(start, whole_.size() - body_.size())));
  }

  Readings readings_;
  std::map<std::string, std::size_t> places_;
  std::map<Monitor, std::size_t> open_;  ///< the subject that each tool last named
  std::set<std::uint64_t> noted_xids_;
  Scope scope_ = Scope::any;
  bool has_link_cap_ = false;
  std::set<std::string_view> models_;  ///< that gpu-burn lists
  std::vector<std::uint64_t> rates_;
  std::size_t rates_line_ = 0;

  // Of the line at hand.
  Sign const* sign_ = nullptr;
  std::string_view whole_;
  std::string_view body_;
  std::size_t line_ = 0;
};

}  // namespace

Readings read_signs(std::vector<Line const*> const& lines) {
  SignReader reader;
  for (auto const* line : lines) {
    if (line->role == Role::reading) reader.add(*line);
  }
  return reader.finish();
}

}  // namespace ferry::readers::health
