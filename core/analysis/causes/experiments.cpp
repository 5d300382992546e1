// Causes that show when copies differ in one thing.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/causes/inquiry.hpp"
#include "base/quantity.hpp"

namespace ferry::cause {
namespace {

using check::rate_of;

std::string figure_of(Result const* result) { return format_figure(rate_of(result)); }

/// By a margin, and beyond the noise of both.
bool is_faster(Result const* changed, Result const* usual) {
  auto const noise = relative_spread(*changed).value_or(0) + relative_spread(*usual).value_or(0);
  return rate_of(changed) > rate_of(usual) * std::max(threshold::experiment_gain, 1 + noise);
}

/// For an experiment whose change was not shown to be faster.
Answer no_gain(Result const* changed, Result const* usual, std::string const& evidence) {
  if (rate_of(changed) <= rate_of(usual) * threshold::experiment_gain) return ruled_out(evidence);
  return not_examined(evidence + ", which is within their noise");
}

Result const* pages_experiment(Inquiry const& inquiry, Direction direction, std::string const& pages, bool large) {
  auto const is_wanted = [&](Result const& copy) {
    return is_large(copy) == large && axis_or<std::string>(copy, "pages", "") == pages;
  };
  return check::fastest(filter(experiments(inquiry, {CaseKind::pages, direction}), is_wanted));
}

/// Where the link reaches into the CPU's cache, a small buffer that is used over and over never touches the memory.
struct CacheTest {
  Direction direction;
  Result const* cached;
  Result const* usual;

  [[nodiscard]] double gain() const { return rate_of(cached) / rate_of(usual); }
};

std::optional<CacheTest> cache_test(Inquiry const& inquiry, Direction direction) {
  CacheTest const test{direction, pages_experiment(inquiry, direction, "small", false),
                       copy_experiment(inquiry, direction, Method::driver)};
  if (test.cached == nullptr || test.usual == nullptr) return std::nullopt;
  return test;
}

/// Downloads often show it more clearly. But the other direction speaks only if the two suffer alike.
std::optional<CacheTest> most_telling_cache_test(Inquiry const& inquiry) {
  // Without a PCIe link to hold it back, a cached copy is always the faster.
  if (inquiry.evidence.model.attachment != Attachment::pcie) return std::nullopt;
  auto const own = cache_test(inquiry, inquiry.direction);
  auto const other =
      cache_test(inquiry, inquiry.direction == Direction::upload ? Direction::download : Direction::upload);
  if (!other || (own && own->gain() >= other->gain())) return own;
  bool const both_are_low = rate_of(other->usual) < inquiry.least_healthy_rate();
  bool const both_gain = own && own->gain() > std::sqrt(threshold::experiment_gain);
  return both_are_low || both_gain ? other : own;
}

std::uint64_t threads_of(Result const* copy) { return axis_or<std::uint64_t>(*copy, "threads", 1); }

Answer blame_host_memory(Inquiry const& inquiry, std::string evidence) {
  auto const busy = inquiry.evidence.investigation->background.busy_cpus.value_or(0);
  if (busy >= threshold::busy_cpus) {
    return {Standing::shown, fmt::format("{}, while other processes keep {:.0f} CPUs busy", evidence, busy),
            "Stop the processes that load the host's memory (top lists them), or move them to another NUMA node."};
  }
  return {Standing::shown, evidence + ", with this machine idle",
          inquiry.in_virtual_machine()
              ? "The cause lies outside this virtual machine, in other guests' load or the host's IOMMU: tell its "
                "provider, or take another."
              : "Check that every memory channel has a module, and the modules' speed (dmidecode -t memory)."};
}

}  // namespace

Answer host_memory(Inquiry const& inquiry) {
  CaseMeaning const host_copy{CaseKind::host_memory};
  auto const copies = experiments(inquiry, host_copy);
  if (copies.empty()) return without_experiment(inquiry, host_copy);
  auto const* const one = std::ranges::min(copies, {}, threads_of);
  auto const* const many = std::ranges::max(copies, {}, threads_of);
  auto const traffic = 2 * rate_of(check::fastest(copies));
  auto const by_cpus = fmt::format("{} free {} read and write {} GB/s", threads_of(many),
                                   threads_of(many) == 1 ? "CPU can" : "CPUs", format_figure(traffic));

  auto const cache = most_telling_cache_test(inquiry);
  if (cache && is_faster(cache->cached, cache->usual)) {
    auto answer = blame_host_memory(
        inquiry, fmt::format("{}s that stay in the CPU's cache reach {} GB/s, against {} with "
                             "the host's memory; {}",
                             name_of(cache->direction), figure_of(cache->cached), figure_of(cache->usual), by_cpus));
    answer.rate_without = rate_of(cache->cached);
    return answer;
  }
  if (!inquiry.ceiling) return not_examined(by_cpus + ", and there is no link to hold that against");
  if (traffic >= inquiry.ceiling->gb_per_s) {
    if (cache && cache->gain() > threshold::experiment_gain)
      return not_examined(by_cpus + ", and copies are too noisy to tell more");
    return ruled_out(by_cpus + (cache ? ", and copies that stay in the cache are no faster" : ""));
  }
  // More threads would give more, if the CPUs were the limit.
  auto const scaling = rate_of(many) / rate_of(one) / static_cast<double>(threads_of(many));
  if (scaling >= threshold::poor_scaling || traffic >= inquiry.least_healthy_rate()) {
    return not_examined(fmt::format("{}, and it takes more CPUs to find the memory's limit", by_cpus));
  }
  auto const* const copy = copy_experiment(inquiry, inquiry.direction, Method::driver);
  auto const by_link = copy != nullptr ? rate_of(copy) : inquiry.rate();
  if (by_link >= inquiry.least_healthy_rate()) return not_examined(by_cpus + ", and copies had recovered by then");
  if (traffic > threshold::memory_to_spare * by_link) return ruled_out(by_cpus + ", far more than the link takes");
  return blame_host_memory(inquiry, fmt::format("{}, which is less than the link needs", by_cpus));
}

Answer copy_engine(Inquiry const& inquiry) {
  if (inquiry.evidence.device.kind == DeviceKind::cpu) return ruled_out("a CPU device has none");
  auto const* const engine = copy_experiment(inquiry, inquiry.direction, Method::driver);
  auto const* const kernel = copy_experiment(inquiry, inquiry.direction, Method::kernel);
  if (engine == nullptr || kernel == nullptr)
    return without_experiment(inquiry, {CaseKind::host_copy, inquiry.direction});
  auto const evidence = fmt::format("a kernel {}s {} GB/s, and the copy engine {}", name_of(inquiry.direction),
                                    figure_of(kernel), figure_of(engine));
  if (!is_faster(kernel, engine)) return no_gain(kernel, engine, evidence);
  return {Standing::shown, evidence,
          "The link can carry more than the engine gets from this host. Copy by a kernel where it matters "
          "(ferry run --method driver,kernel --memory pinned compares them).",
          rate_of(kernel)};
}

Answer small_pages(Inquiry const& inquiry) {
  auto const* const small = pages_experiment(inquiry, inquiry.direction, "small", true);
  auto const* const huge = pages_experiment(inquiry, inquiry.direction, "huge", true);
  if (small == nullptr || huge == nullptr) return without_experiment(inquiry, {CaseKind::pages, inquiry.direction});
  auto const evidence = fmt::format("huge pages {} at {} GB/s, and small ones at {}", name_of(inquiry.direction),
                                    figure_of(huge), figure_of(small));
  // The driver's own pinned memory may have huge pages already.
  auto const* const pinned = copy_experiment(inquiry, inquiry.direction, Method::driver);
  if (!is_faster(huge, small)) return no_gain(huge, small, evidence);
  if (pinned != nullptr && !is_faster(huge, pinned))
    return ruled_out(evidence + ", but pinned memory is as fast as huge");
  return {Standing::shown, evidence,
          "Translating addresses holds the link back. Boot with iommu=pt, or register memory that has huge pages.",
          rate_of(huge)};
}

Answer far_numa(Inquiry const& inquiry) {
  auto const has_node = [](Result const& copy) { return find_axis(copy.axes, "numa") != nullptr; };
  auto const by_node = filter(experiments(inquiry, {CaseKind::host_copy, inquiry.direction}), has_node);
  auto const* const usual = copy_experiment(inquiry, inquiry.direction, Method::driver);
  if (by_node.empty() || usual == nullptr) {
    return not_examined(inquiry.in_virtual_machine() ? "this virtual machine shows no other NUMA node"
                                                     : "this process can use no other NUMA node");
  }
  auto const* const best = check::fastest(by_node);
  auto const node = axis_or<std::uint64_t>(*best, "numa", 0);
  auto const evidence = fmt::format("the best of {} NUMA nodes, {}, gives {} GB/s, against {} from this run's memory",
                                    by_node.size(), node, figure_of(best), figure_of(usual));
  if (!is_faster(best, usual)) return no_gain(best, usual, evidence);
  return {Standing::shown, evidence,
          fmt::format("Bind programs to that node: numactl --cpunodebind {0} --membind {0}.", node), rate_of(best)};
}

Answer unsteady(Inquiry const& inquiry) {
  auto const* const copy = copy_experiment(inquiry, inquiry.direction, Method::driver);
  if (copy == nullptr || copy->repetitions.empty()) {
    return without_experiment(inquiry, {CaseKind::host_copy, inquiry.direction});
  }
  auto const [shortest, longest] = std::ranges::minmax(copy->repetitions);
  auto const bytes = static_cast<double>(copy->bytes.value_or(0));
  auto const best = bytes / std::max(shortest.count(), 1.0);
  auto worst = bytes / std::max(longest.count(), 1.0);
  // The figure in question is one more moment.
  auto const* const earlier = check::best_large_copy(inquiry.evidence.measured, inquiry.direction);
  if (earlier != nullptr) worst = std::min(worst, rate_of(earlier));
  auto const evidence = fmt::format("over a few seconds, {}s ran at {} to {} GB/s", name_of(inquiry.direction),
                                    format_figure(worst), format_figure(best));
  if (worst >= threshold::unsteady * best) return ruled_out(evidence);
  return {Standing::guessed, evidence,
          "Something that comes and goes shares the link or the host. A burn-in (--duration 10m) charts when."};
}

}  // namespace ferry::cause
