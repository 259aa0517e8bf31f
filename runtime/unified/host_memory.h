#pragma once

#include "heap/heap.h"
#include "runtime/unified/registrations.h"
#include "support/loaded_objects.h"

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
  /// Registers the range, with as much around it as kernels are likely to go on to. An empty one is a
  /// pointer. `region` is the heap's there.
  void add(Range range, const std::optional<heap::Region> &region);

  /// As in `heap::Client`.
  void invalidate(Range range);
  void forget_unloaded_objects();

private:
  void add_heap();
  void add_objects();
  void add_object(const LoadedObject &object, bool with_code);
  void add_main_stack(Address address);
  void add_region_part(Range part);
  void add_lost();

  heap::Heap &heap_;
  Context &context_;
  const Range small_heap_;
  /// As far as it may grow.
  const Range main_stack_;
  Registrations registrations_;
  /// What `catch_up` has last seen.
  std::atomic<std::uint64_t> heap_generation_{0}, loads_{0};

  /// Never held across a call to the driver.
  std::mutex mutex_;
  /// Those that have registrations.
  std::vector<LoadedObject> objects_; // guarded by mutex_
  /// Registrations that have gone with a part of them, and whose rest is to come back.
  std::vector<Range> lost_;           // guarded by mutex_
  std::atomic<bool> has_lost_{false}; // changed under mutex_
};

} // namespace ferry
