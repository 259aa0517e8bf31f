#include "runtime/unified/heap/areas.h"
#include "runtime/unified/heap/callers.h"
#include "runtime/unified/heap/small_allocations.h"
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
  std::vector<Range> host_memory() override {
    std::vector<Range> ranges = small::used_chunks();
    for (const Area &area : list_areas({0, PTRDIFF_MAX}))
      if (area.kind == Area::Kind::host_allocation)
        ranges.push_back(area.range);
    return ranges;
  }
  std::optional<Area> find(Address address) override { return find_area(address); }
  std::vector<Area> find_all(Range range) override { return list_areas(range); }
  bool is_runtime_library(std::string_view path) override {
    return classify_library(path) == Caller::runtime;
  }
};

constinit ProcessHeap process_heap;

} // namespace

constinit std::atomic<Client *> client{nullptr};
constinit std::atomic<bool> has_stepped_aside{false};

void note_host_memory() { ++process_heap.generation; }

void invalidate(Range range) {
  if (Client *runtime = client.load())
    runtime->invalidate(range);
}

FERRY_EXPORT Heap *__ferry_heap_1() { return &process_heap; }

} // namespace ferry::heap
