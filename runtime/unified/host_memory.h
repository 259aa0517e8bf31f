#pragma once

#include "runtime/unified/heap/heap.h"
#include "runtime/unified/registrations.h"
#include "support/elf/loaded_objects.h"

namespace ferry {

/// Keeps the program's host memory registered: its heap, its libraries' variables and constants, the stacks
/// of its threads, and its own mappings. Thread-safe.
class HostMemory {
public:
  HostMemory(heap::Heap &heap, Context &context);

  /// Registers what the heap and the loader have added since the last call, and the calling thread's stack.
  /// Throws if the heap cannot be registered.
  void catch_up();

  /// Whether kernels reach all of the range.
  bool covers(Range range) { return state_of(range) == Registrations::State::registered; }
  Registrations::State state_of(Range range) {
    return small_heap_.contains(range) ? Registrations::State::registered : registrations_.state_of(range);
  }
  /// Registers the range, and as much around it as kernels are likely to use too. An empty range stands for a
  /// pointer. `area` is what the heap knows about the range's first address.
  void add(Range range, const std::optional<heap::Area> &area);

  /// As in `heap::Client`.
  void invalidate(Range range);
  void forget_unloaded_objects();

private:
  void add_heap();
  void add_objects();
  void add_object(const LoadedObject &object, bool with_code);
  void add_main_stack(Address address);
  void add_area_part(Range part);
  void add_lost();

  heap::Heap &heap_;
  Context &context_;
  const Range small_heap_;
  /// All the addresses that the main thread's stack may grow to.
  const Range main_stack_;
  Registrations registrations_;
  /// What `catch_up` has last seen.
  std::atomic<std::uint64_t> heap_generation_{0};
  std::atomic<std::uint64_t> loads_{0};

  /// Never held across a call to the driver.
  std::mutex mutex_;
  /// The loaded objects that have registrations.
  std::vector<LoadedObject> objects_; // guarded by mutex_
  /// Registrations that were dropped because a part became invalid. `catch_up` registers the rest again.
  std::vector<Range> lost_;           // guarded by mutex_
  std::atomic<bool> has_lost_{false}; // changed under mutex_
};

} // namespace ferry
