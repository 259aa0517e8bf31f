#include "runtime/unified/heap/large_allocations.h"

#include "runtime/unified/heap/areas.h"
#include "runtime/unified/heap/mappings.h"
#include "runtime/unified/heap/state.h"
#include "support/os/pages.h"

#include <cerrno>
#include <cstring>
#include <utility>

namespace ferry::heap::large {
namespace {

std::optional<Area> allocate_managed(std::size_t size) {
  // Starting a device runs other libraries' code, which allocates too.
  constinit static thread_local bool is_inside = false;
  Client *runtime = client.load();
  if (runtime == nullptr || std::exchange(is_inside, true))
    return std::nullopt;
  const int error = errno;
  const std::optional<Area> area = runtime->allocate_managed(size);
  errno = error;
  is_inside = false;
  return area;
}

std::optional<Area> allocate_on_host(std::size_t size, std::size_t alignment) {
  const std::size_t slack = alignment > page_size() ? alignment : 0;
  const Range mapped{map_pages(size + slack), size + slack};
  if (mapped.begin == 0)
    return std::nullopt;
  const Range range{round_up(mapped.begin, alignment), size};
  unmap_pages(Range::between(mapped.begin, range.begin));
  unmap_pages(Range::between(range.end(), mapped.end()));
  return Area{range, Area::Kind::host_allocation};
}

/// Most blocks of another malloc are not page-aligned, so this test spares them the area table's lock.
bool may_be_large(const void *block) { return address_of(block) % page_size() == 0; }

} // namespace

void *allocate(std::size_t size, std::size_t alignment, bool is_zeroed, Caller caller) {
  if (size > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2) {
    errno = ENOMEM;
    return nullptr;
  }
  const std::size_t whole = round_up(std::max<std::size_t>(size, 1), page_size());
  std::optional<Area> area;
  if (caller == Caller::program && size >= least_large_size) {
    // The allocation starts at an aligned address. The spare page after it tells a pointer to its end from
    // one to the next allocation, and so lets a launch prove that two arrays do not overlap.
    area = allocate_managed(whole + std::max(alignment, page_size()));
    if (area)
      area->range = {round_up(area->range.begin, alignment), whole};
    if (area && is_zeroed && !area->is_untouched)
      std::memset(pointer_to(area->range.begin), 0, size);
  }
  if (!area)
    area = allocate_on_host(whole, alignment);
  if (!area) {
    errno = ENOMEM;
    return nullptr;
  }
  add_area(*area);
  return pointer_to(area->range.begin);
}

bool release(void *block) {
  const std::optional<Area> area = may_be_large(block) ? take_allocation(address_of(block)) : std::nullopt;
  if (!area)
    return false;
  const int error = errno;
  if (area->kind == Area::Kind::managed_allocation) {
    client.load()->release_managed(area->handle);
  } else {
    invalidate(area->range);
    unmap_pages(area->range);
  }
  errno = error;
  return true;
}

std::size_t usable_size(const void *block) {
  const std::optional<Area> area = may_be_large(block) ? find_area(address_of(block)) : std::nullopt;
  return area && area->is_allocation() && area->range.begin == address_of(block) ? area->range.size : 0;
}

} // namespace ferry::heap::large
