#include "plugin/drivers/remote/addresses.h"

#include "support/base/error.h"
#include "support/os/memory_map.h"
#include "support/os/pages.h"

namespace ferry::remote {
namespace {

bool reserve_exactly(Range pages) {
  return pages.size == 0 || mmap(pointer_to(pages.begin), pages.size, PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
                                 0) == pointer_to(pages.begin);
}

} // namespace

void confine_to_window() {
  // Addresses below this stay free, since CUDA asks for some of them. So does Linux under `ulimit -s
  // unlimited`, once the others are taken.
  Address free_from = 1024 * gib;
  for (const MemoryArea &area : read_memory_map()) {
    // The stack grows into the gap below it, where Linux maps nothing anyway.
    if (area.is_main_stack())
      return;
    const Range gap = Range::between(free_from, area.range.begin);
    reserve_exactly(gap.intersection({0, server_window.begin}));
    reserve_exactly(gap.intersection(Range::between(server_window.end(), gap.end())));
    free_from = std::max(free_from, area.range.end());
  }
}

void AddressClaims::claim(Range device_memory) {
  if (server_window.contains(device_memory))
    return;
  const std::lock_guard lock(mutex_);
  for (Range rest = whole_pages_around(device_memory); rest.size != 0;) {
    const auto *next = reserved_.first_overlap(rest);
    const Range gap = next != nullptr ? Range::between(rest.begin, next->range.begin) : rest;
    if (!reserve_exactly(gap))
      fail("the remote device has memory at {:#x}, which this process cannot keep free of its own{}",
           gap.begin, help("run again, and if either side has a 'ulimit -v', lift it"));
    rest = Range::between(next != nullptr ? next->range.end() : rest.end(), rest.end());
    if (gap.size != 0)
      reserved_.insert(gap);
  }
}

} // namespace ferry::remote
