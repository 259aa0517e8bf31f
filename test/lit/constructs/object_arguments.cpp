// An object that is passed by value keeps its address, so its destructor sees what the callee has done.
// BUILD: %cxx -DCALLEE -c %s -o %t.o
// BUILD: %cxx %s %t.o -o %t
// RUN: %run
#include <memory>
#include <utility>

#pragma omp begin declare target
struct Ticket {
  explicit Ticket(int *counter) : ends(counter) {}
  Ticket(Ticket &&other) noexcept : ends(std::exchange(other.ends, nullptr)) {}
  ~Ticket() {
    if (ends != nullptr)
      ++*ends;
  }
  int *ends;
  const Ticket *self = this;
};

bool take(Ticket ticket);
#pragma omp end declare target

#ifdef CALLEE
bool take(Ticket ticket) {
  const Ticket kept = std::move(ticket);
  return ticket.self == &ticket; // NOLINT(bugprone-use-after-move): a move leaves this member
}
#else
#include "expect.h"

static long drop(std::shared_ptr<int> owner) {
  owner.reset();
  return owner.use_count();
}

int main() {
  int ends = 0;
  int kept_addresses = 0;
  const bool is_indirect = opaque(1) != 0;
#pragma omp target map(ends, kept_addresses)
  {
    bool (*const chosen)(Ticket) = is_indirect ? take : nullptr;
    const auto pass_on = [](Ticket ticket) { return take(std::move(ticket)); };
    kept_addresses = take(Ticket(&ends)) + chosen(Ticket(&ends)) + pass_on(Ticket(&ends));
  }
  EXPECT(ends, 3);
  EXPECT(kept_addresses, 3);

  long owners = 0;
#pragma omp target map(from : owners)
  {
    const auto first = std::make_shared<int>(1);
    owners = drop(first);
    owners += first.use_count();
  }
  EXPECT(owners, 1);
  return failures != 0;
}
#endif
