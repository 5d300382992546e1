#include "ranks.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace ferry::fleet {
namespace {

/// `poll` sets its flag when the wait is over. Returns whether it did so in time.
bool sleep_until(std::function<void(int* over)> const& poll, Instant deadline) {
  int over = 0;
  for (poll(&over); over == 0 && steady_now() < deadline; poll(&over)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return over != 0;
}

/// `start` begins a nonblocking call.
bool await(std::function<void(MPI_Request*)> const& start, Instant deadline = Instant::max()) {
  MPI_Request request{};
  start(&request);
  return sleep_until([&](int* over) { MPI_Test(&request, over, MPI_STATUS_IGNORE); }, deadline);
}

/// A live rank gets this long for a message, even when the deadline has passed.
Instant with_grace(Instant deadline) { return std::max(deadline, steady_now() + std::chrono::seconds(5)); }

}  // namespace

int Ranks::rank() const {
  int rank = 0;
  MPI_Comm_rank(group_, &rank);
  return rank;
}

int Ranks::size() const {
  int size = 0;
  MPI_Comm_size(group_, &size);
  return size;
}

Ranks Ranks::on_host(std::string const& name) const {
  MPI_Comm machine{};
  MPI_Comm host{};
  MPI_Comm_split_type(group_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_split(machine, static_cast<int>(std::hash<std::string>()(name) % (1U << 31U)), 0, &host);
  return Ranks(host);
}

void Ranks::meet() const {
  await([&](MPI_Request* request) { MPI_Ibarrier(group_, request); });
}

bool Ranks::meet_within(Seconds limit) const {
  auto const deadline = steady_now() + std::chrono::duration_cast<Instant>(limit);
  return await([&](MPI_Request* request) { MPI_Ibarrier(group_, request); }, deadline);
}

std::string Ranks::agree(std::string text) const {
  auto const length = agree(static_cast<int>(text.size()));
  text.resize(static_cast<std::size_t>(length));
  await([&](MPI_Request* request) { MPI_Ibcast(text.data(), length, MPI_CHAR, 0, group_, request); });
  return text;
}

int Ranks::agree(int value) const {
  await([&](MPI_Request* request) { MPI_Ibcast(&value, 1, MPI_INT, 0, group_, request); });
  return value;
}

std::vector<std::string> Ranks::exchange(std::string const& text) const {
  meet();
  std::vector<std::string> texts;
  for (int sender = 0; sender < size(); ++sender) {
    auto& next = texts.emplace_back(text);
    auto length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, sender, group_);
    next.resize(static_cast<std::size_t>(length));
    MPI_Bcast(next.data(), length, MPI_CHAR, sender, group_);
  }
  return texts;
}

std::optional<std::string> Ranks::receive(MPI_Status const& announced, Instant deadline) {
  int length = 0;
  MPI_Get_count(&announced, MPI_CHAR, &length);
  auto& text = abandoned_.emplace_back(static_cast<std::size_t>(length), ' ');
  auto const start = [&](MPI_Request* request) {
    MPI_Irecv(text.data(), length, MPI_CHAR, announced.MPI_SOURCE, announced.MPI_TAG, group_, request);
  };
  if (!await(start, deadline)) return std::nullopt;
  auto whole = std::move(text);
  abandoned_.pop_back();
  return whole;
}

std::set<int> Ranks::collect(std::string const& text, std::function<void(int, std::string)> const& take,
                             Instant deadline) {
  // A quick rank's next text must not be taken for a slow one's first.
  auto const tag = collections_++;
  if (rank() != 0) {
    // Synchronous, so that thousands of reports don't pile up in rank 0's memory.
    await([&](MPI_Request* request) {
      MPI_Issend(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, tag, group_, request);
    });
    return {};
  }
  take(0, text);
  std::set<int> awaited;
  for (int other = 1; other < size(); ++other) awaited.insert(other);
  for (int announced = 1; announced < size(); ++announced) {
    MPI_Status status{};
    auto const probe = [&](int* over) { MPI_Iprobe(MPI_ANY_SOURCE, tag, group_, over, &status); };
    if (!sleep_until(probe, with_grace(deadline))) break;
    auto next = receive(status, with_grace(deadline));
    if (!next) continue;
    awaited.erase(status.MPI_SOURCE);
    take(status.MPI_SOURCE, std::move(*next));
  }
  return awaited;
}

void Ranks::abort(int code) const { MPI_Abort(group_, code); }

}  // namespace ferry::fleet
