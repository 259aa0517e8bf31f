// Unified shared memory on a device that cannot reach pageable memory. The heap's large allocations are
// managed memory, and all else that kernels may use is registered where it is.
#pragma once

#include "runtime/mapping/clauses.h"
#include "runtime/unified/host_memory.h"
#include "runtime/unified/migration.h"

namespace ferry {

/// Null unless Ferry's heap is this process's malloc.
heap::Heap *find_heap();

/// One for the process, as registered and managed memory serve all devices. Thread-safe.
class UnifiedMemory {
public:
  /// `find_heap` must have found a heap, and the caller holds the loader's lock. All registrations are made
  /// in the context that the first call passes.
  static UnifiedMemory &start(Context &context, int device);
  /// Null before `start`, and in a forked child.
  static UnifiedMemory *if_started();

  /// Brings the registrations up to date, and registers what the construct names. Fills `moves` with the
  /// managed memory that is worth migrating for the construct.
  void prepare(int device, ConstructKind kind, const Clauses &clauses, Migration::Moves &moves);
  /// Whether kernels reach the range, which is registered if need be.
  bool make_reachable(Range range);
  /// Notes on the addresses that the construct names and kernels cannot reach.
  std::string note_unreachable(const Clauses &clauses);

  HostMemory &host_memory() { return host_memory_; }
  Migration &migration() { return migration_; }
  /// The large allocation around the address.
  std::optional<Range> find_allocation(Address address);
  /// The device of the latest construct.
  int latest_device() const { return latest_device_.load(std::memory_order_relaxed); }

private:
  UnifiedMemory(heap::Heap &heap, Context &context, int device)
      : heap_(heap), host_memory_(heap, context), latest_device_(device) {}

  struct Place {
    bool is_registered = false;
    /// Empty unless it is managed memory of the heap.
    Range allocation;
  };
  /// `is_certain` is false for a number that may only look like an address.
  Place reach(Range range, bool is_certain);

  heap::Heap &heap_;
  HostMemory host_memory_;
  Migration migration_;
  std::atomic<int> latest_device_;
};

} // namespace ferry
