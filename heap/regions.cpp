#include "heap/regions.h"

#include "heap/state.h"
#include "support/range_map.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <list>
#include <mutex>
#include <string_view>

namespace ferry::heap {
namespace {

/// Guards `regions()` and `copies`. Its holder may make only small allocations, as large ones lock it too.
constinit std::mutex mutex;

/// The caller holds the mutex.
RangeMap<Region> &regions() {
  static auto &table = *new RangeMap<Region>;
  return table;
}

/// The caller holds the mutex.
void cut(Range range, std::optional<Region::Kind> kind) {
  for (Range rest = range; rest.size != 0;) {
    const auto *found = regions().first_overlap(rest);
    if (found == nullptr) return;
    Region region = found->value;
    const Range whole = region.range;
    rest = Range::between(whole.end(), range.end());
    if (kind && region.kind != kind) continue;
    regions().erase(whole.begin);
    for (const Range part :
         {Range::between(whole.begin, range.begin), Range::between(range.end(), whole.end())})
      if ((region.range = part).size != 0) regions().insert(part, region);
  }
}

// A child gets none of its parent's managed memory. So the parent copies each such allocation before it
// forks, and the child moves the copy to the allocation's address.

struct Copy {
  Range original;
  long address;
};
std::list<Copy> *copies = nullptr; // guarded by mutex

void prepare_fork() {
  mutex.lock();
  copies = new std::list<Copy>;
  for (const auto &[range, region] : regions()) {
    if (region.kind != Region::Kind::managed_allocation) continue;
    const long copy =
        syscall(SYS_mmap, nullptr, range.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy != -1) std::memcpy(pointer_to(copy), pointer_to(range.begin), range.size);
    copies->push_back({range, copy});
  }
}

void resume_parent() {
  for (const auto &[original, copy] : *copies)
    if (copy != -1) syscall(SYS_munmap, copy, original.size);
  delete copies;
  mutex.unlock();
}

void resume_child() {
  for (const auto &[original, copy] : *copies) {
    regions().find(original.begin)->value = {original, Region::Kind::host_allocation};
    if (copy != -1 && syscall(SYS_mremap, copy, original.size, original.size, MREMAP_MAYMOVE | MREMAP_FIXED,
                              original.begin) != -1)
      continue;
    // The child may be about to exec, so it goes on. An access must then crash, and not read a wrong value.
    syscall(SYS_mmap, original.begin, original.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
            0);
    constexpr std::string_view warning = "ferry: warning: a forked child lacks one of its parent's arrays, "
                                         "as there was no memory for a copy\n";
    std::ignore = write(STDERR_FILENO, warning.data(), warning.size());
  }
  delete copies;
  mutex.unlock();
}

/// Fork handlers prepare in reverse order of registration. These are registered early, so that other
/// libraries' handlers can still allocate before `prepare_fork` takes the mutex.
[[gnu::constructor]] void watch_forks() { pthread_atfork(prepare_fork, resume_parent, resume_child); }

} // namespace

void add_region(const Region &region) {
  const std::lock_guard lock(mutex);
  if (regions().insert(region.range, region) != nullptr) return;
  cut(region.range, std::nullopt);
  regions().insert(region.range, region);
}

std::optional<Region> find_region(Address address) {
  const std::lock_guard lock(mutex);
  const auto *found = regions().find(address);
  return found != nullptr ? std::optional(found->value) : std::nullopt;
}

std::vector<Region> list_regions(Range range) {
  std::list<Region> found;
  {
    const std::lock_guard lock(mutex);
    for (const auto *item = regions().first_overlap(range); item != nullptr;
         item = regions().first_overlap(Range::between(item->range.end(), range.end())))
      found.push_back(item->value);
  }
  return {found.begin(), found.end()};
}

std::optional<Region> take_allocation(Address begin) {
  const std::lock_guard lock(mutex);
  const auto found = regions().starting_at(begin);
  if (found == regions().end() || !found->value.is_allocation()) return std::nullopt;
  const Region region = found->value;
  regions().erase(found);
  return region;
}

void cut_regions(Range range, Region::Kind kind) {
  const std::lock_guard lock(mutex);
  cut(range, kind);
}

} // namespace ferry::heap
