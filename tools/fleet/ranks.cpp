#include "ranks.hpp"

#include <chrono>
#include <thread>

namespace ferry::fleet {
namespace {

/// `poll` sets its flag when the wait is over.
void sleep_until(std::function<void(int* over)> const& poll) {
  int over = 0;
  for (poll(&over); over == 0; poll(&over)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

/// `start` begins a nonblocking call.
void await(std::function<void(MPI_Request*)> const& start) {
  MPI_Request request{};
  start(&request);
  sleep_until([&](int* over) { MPI_Test(&request, over, MPI_STATUS_IGNORE); });
}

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

void Ranks::collect(std::string const& text, std::function<void(std::string)> const& take) const {
  if (rank() != 0) {
    // Synchronous, so that thousands of reports don't pile up in rank 0's memory.
    return await([&](MPI_Request* request) {
      MPI_Issend(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, 0, group_, request);
    });
  }
  take(text);
  for (int received = 1; received < size(); ++received) {
    MPI_Status status{};
    sleep_until([&](int* over) { MPI_Iprobe(MPI_ANY_SOURCE, 0, group_, over, &status); });
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    std::string next(static_cast<std::size_t>(length), ' ');
    MPI_Recv(next.data(), length, MPI_CHAR, status.MPI_SOURCE, 0, group_, MPI_STATUS_IGNORE);
    take(std::move(next));
  }
}

}  // namespace ferry::fleet
