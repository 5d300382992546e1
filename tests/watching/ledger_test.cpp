// The ledger's bounds, and how it is read.

#include <thread>

#include "common/shared_memory.hpp"
#include "record/cuda/open_calls.hpp"
#include "record/python_site.hpp"
#include "support/folder.hpp"
#include "support/matchers.hpp"
#include "tools/ferry/watching/ledger_reader.hpp"

namespace ferry::test {
namespace {

using trace::Ledger;

class InLedger : public Test {
 protected:
  trace::TextId line(std::uint64_t number) { return ledger.add_stack(trace::encode_stack({{{"f", "a.py", number}}})); }

  Trace read() {
    Trace trace;
    LedgerReader(ledger).fill(trace);
    return trace;
  }

  trace::SharedMemory shared{sizeof(Ledger)};
  Ledger& ledger = *static_cast<Ledger*>(shared.data());
};

TEST_F(InLedger, TotalsStayExactBeyondItsRoomForSites) {
  constexpr std::uint64_t lines = 20'000;
  auto const record_all = [&](CopyDirection direction) {
    for (std::uint64_t number = 1; number <= lines; ++number) ledger.count({line(number), 0, direction}, 3);
  };
  {
    std::jthread const other(record_all, CopyDirection::upload);
    record_all(CopyDirection::download);
  }
  auto const trace = read();
  EXPECT_EQ(trace.total(), (Tally{2 * lines, 6 * lines}));
  EXPECT_EQ(trace.dropped, 0);
  EXPECT_THAT(trace.notes, Contains(HasSubstr("A site is unknown")));
}

TEST_F(InLedger, TheTimelineCountsWhatItHasNoRoomFor) {
  ledger.wants_events = true;
  for (std::size_t i = 0; i < Ledger::most_events + 5; ++i) ledger.time(ledger.count({}, 1), Instant(i), Instant(1));
  auto const timeline = LedgerReader(ledger).timeline({});
  EXPECT_EQ(timeline.copies.size(), Ledger::most_events);
  EXPECT_EQ(timeline.left_out, 5);
}

TEST_F(InLedger, ACallWithoutItsRecordIsDropped) {
  trace::OpenCalls open(ledger);
  for (std::uint32_t const call : {1U, 2U, 3U, 4U}) open.begin(call, line(call), 0);
  open.excuse(2);
  open.note_wait(1);
  for (std::uint32_t const call : {1U, 3U, 3U, 2U}) open.take({call, {}, std::uint64_t{10} * call});
  open.note_wait(3);

  auto const trace = read();
  EXPECT_EQ(trace.dropped, 1);
  std::vector<std::string> sites;
  for (auto const& site : trace.sites)
    sites.push_back(fmt::format("{} {} {}", site.place.name(), site.copies.bytes, site.waits));
  EXPECT_THAT(sites, UnorderedElementsAre("a.py:1 10 1", "a.py:2 20 0", "a.py:3 60 1"));
}

TEST(PythonSite, IsTheInnermostLineThatTheUserWrote) {
  auto const site_of = [](std::vector<std::string> const& files) {
    std::vector<trace::RawFrame> frames;
    frames.reserve(files.size());
    for (auto const& file : files) frames.push_back({"f", file, 1});
    return trace::python_site(frames).frames.at(0).file;
  };
  std::string const torch = "/v/lib/python3.12/site-packages/torch/nn/module.py";
  std::string const server = "/v/lib/python3.12/site-packages/server/load.py";
  std::string const threading = "/usr/lib/python3.12/threading.py";
  EXPECT_EQ(site_of({torch, "<string>", server, "/me/torch/data.py", "/me/train.py", "<frozen runpy>"}),
            "/me/torch/data.py");
  EXPECT_EQ(site_of({torch, server, "/v/bin/serve"}), server);
  EXPECT_EQ(site_of({torch, threading}), torch);
  EXPECT_EQ(site_of({torch, "<ipython-input-3-ab>", server}), "<ipython-input-3-ab>");

  Folder const elsewhere;
  elsewhere.write("torch/__init__.py", "");
  EXPECT_EQ(site_of({elsewhere.path / "torch/nn/module.py", "/me/train.py"}), "/me/train.py");
}

}  // namespace
}  // namespace ferry::test
