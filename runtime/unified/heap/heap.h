// What libferry_heap offers the runtime. That library replaces malloc in a program that requires unified
// shared memory, and keeps track of the program's memory. It knows neither OpenMP nor devices.
#pragma once

#include "support/base/range.h"

#include <atomic>
#include <optional>
#include <vector>

namespace ferry::heap {

constexpr const char *library_name = "libferry_heap.so.1";
/// The exported function that returns the `Heap *`. Its number must change with any change to this interface.
constexpr const char *entry_name = "__ferry_heap_2";

/// Smaller allocations stay in host memory. Moving one would take longer than reading it across the bus.
constexpr std::size_t least_large_size = 256 * kib;

struct Area {
  enum class Kind : std::uint8_t { managed_allocation, host_allocation, stack, mapping };

  /// Whole pages.
  Range range;
  Kind kind = Kind::host_allocation;
  /// The client's record of a managed allocation.
  void *handle = nullptr;
  /// Its pages have never been used, and so hold zeros.
  bool is_untouched = false;
  /// For a host allocation, the heap's generation that it has begun.
  std::uint64_t generation = 0;

  bool is_allocation() const { return kind == Kind::managed_allocation || kind == Kind::host_allocation; }
};

/// The runtime, as the heap sees it. The heap holds none of its own locks while it calls these functions.
class Client {
public:
  /// `size` is a multiple of the page size. Empty if the allocation is to be in host memory.
  virtual std::optional<Area> allocate_managed(std::size_t size) noexcept = 0;
  virtual void release_managed(void *handle) noexcept = 0;
  /// The range is losing its pages, or its protection has changed. If its area is going too, `Heap::find`
  /// has already stopped returning that area.
  virtual void invalidate(Range range) noexcept = 0;
  /// A library may have been unloaded.
  virtual void note_dlclose() noexcept = 0;

protected:
  ~Client() = default;
};

/// Thread-safe.
class Heap {
public:
  /// False if the process has another malloc, as when this library was loaded late.
  virtual bool serves_malloc() = 0;
  virtual void attach(Client &client) = 0;
  /// Leaves all further allocations to the malloc that this library has replaced.
  virtual void step_aside() = 0;

  /// The addresses of all small allocations, now and later.
  virtual Range small_addresses() = 0;
  /// The host memory that allocations lie in, as far as it has come after that generation. No allocation
  /// spans two of the ranges.
  virtual std::vector<Range> host_memory(std::uint64_t known_generation) = 0;
  /// Makes the calling thread's stack an area until the thread ends, unless it is in one.
  virtual void note_own_stack() = 0;
  /// The area that holds the address. Small allocations are in no area.
  virtual std::optional<Area> find(Address address) = 0;
  /// The areas that overlap the range.
  virtual std::vector<Area> find_all(Range range) = 0;
  /// Whether the address is in the driver, Ferry or mimalloc, whose own memory kernels never reach.
  virtual bool is_in_runtime_library(Address address) = 0;

  /// Grows once `host_memory` has a new range.
  std::atomic<std::uint64_t> generation{1};

protected:
  ~Heap() = default;
};

} // namespace ferry::heap
