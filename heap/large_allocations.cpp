#include "heap/large_allocations.h"

#include "heap/mappings.h"
#include "heap/regions.h"
#include "heap/state.h"
#include "support/pages.h"

#include <cerrno>
#include <cstring>
#include <utility>

namespace ferry::heap::large {
namespace {

std::optional<Region> allocate_managed(std::size_t size) {
  // Starting a device runs other libraries' code, which allocates too.
  constinit static thread_local bool is_inside = false;
  Client *runtime = client.load();
  if (runtime == nullptr || std::exchange(is_inside, true)) return std::nullopt;
  const int error = errno;
  const std::optional<Region> region = runtime->allocate_managed(size);
  errno = error;
  is_inside = false;
  return region;
}

std::optional<Region> allocate_on_host(std::size_t size, std::size_t alignment) {
  const std::size_t slack = alignment > page_size() ? alignment : 0;
  const Range mapped{map_pages(size + slack), size + slack};
  if (mapped.begin == 0) return std::nullopt;
  const Range range{round_up(mapped.begin, alignment), size};
  unmap_pages(Range::between(mapped.begin, range.begin));
  unmap_pages(Range::between(range.end(), mapped.end()));
  return Region{range, Region::Kind::host_allocation};
}

/// Most blocks of another malloc are not page-aligned, so this test spares them the region table's lock.
bool may_be_large(const void *block) { return address_of(block) % page_size() == 0; }

} // namespace

void *allocate(std::size_t size, std::size_t alignment, bool is_zeroed, Caller caller) {
  if (size > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2) return errno = ENOMEM, nullptr;
  const std::size_t whole = round_up(std::max<std::size_t>(size, 1), page_size());
  std::optional<Region> region;
  if (caller == Caller::program && size >= least_large_size) {
    // The allocation starts at an aligned address. The spare page after it tells a pointer to its end from
    // one to the next allocation, and so lets a launch prove that two arrays do not overlap.
    region = allocate_managed(whole + std::max(alignment, page_size()));
    if (region) region->range = {round_up(region->range.begin, alignment), whole};
    if (region && is_zeroed) std::memset(pointer_to(region->range.begin), 0, size);
  }
  if (!region) region = allocate_on_host(whole, alignment);
  if (!region) return errno = ENOMEM, nullptr;
  add_region(*region);
  if (region->kind == Region::Kind::host_allocation) note_host_memory();
  return pointer_to(region->range.begin);
}

bool release(void *block) {
  const std::optional<Region> region =
      may_be_large(block) ? take_allocation(address_of(block)) : std::nullopt;
  if (!region) return false;
  const int error = errno;
  if (region->kind == Region::Kind::managed_allocation) {
    client.load()->release_managed(region->handle);
  } else {
    invalidate(region->range);
    unmap_pages(region->range);
  }
  errno = error;
  return true;
}

std::size_t usable_size(const void *block) {
  const std::optional<Region> region = may_be_large(block) ? find_region(address_of(block)) : std::nullopt;
  return region && region->is_allocation() && region->range.begin == address_of(block) ? region->range.size
                                                                                       : 0;
}

} // namespace ferry::heap::large
