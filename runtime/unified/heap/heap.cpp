#include "runtime/unified/heap/areas.h"
#include "runtime/unified/heap/callers.h"
#include "runtime/unified/heap/small_allocations.h"
#include "runtime/unified/heap/stacks.h"
#include "runtime/unified/heap/state.h"
#include "support/base/export.h"

#include <cstdlib>

namespace ferry::heap {
namespace {

class ProcessHeap final : public Heap {
public:
  bool serves_malloc() override {
    // The compiler must not leave the allocation out.
    void *volatile probe = std::malloc(1);
    const bool is_own = small::holds(probe);
    std::free(probe);
    return is_own || has_stepped_aside;
  }
  void attach(Client &runtime) override { client = &runtime; }
  void step_aside() override { has_stepped_aside = true; }

  Range small_addresses() override { return small::addresses; }
  std::vector<Range> host_memory(std::uint64_t known_generation) override {
    std::vector<Range> ranges = small::used_chunks(known_generation);
    std::ranges::copy(list_host_allocations(known_generation), std::back_inserter(ranges));
    return ranges;
  }
  void note_own_stack() override { heap::note_own_stack(); }
  std::optional<Area> find(Address address) override { return find_area(address); }
  std::vector<Area> find_all(Range range) override { return list_areas(range); }
  bool is_in_runtime_library(Address address) override { return is_runtime_code(address); }
};

constinit ProcessHeap process_heap;

} // namespace

constinit std::atomic<Client *> client{nullptr};
constinit std::atomic<bool> has_stepped_aside{false};

std::uint64_t note_host_memory() { return ++process_heap.generation; }

void invalidate(Range range) {
  if (Client *runtime = client.load())
    runtime->invalidate(range);
}

FERRY_EXPORT Heap *__ferry_heap_2() { return &process_heap; }

} // namespace ferry::heap
