#include "runtime/unified/heap/areas.h"

#include "runtime/unified/heap/state.h"
#include "support/base/range_map.h"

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

/// Guards `areas()` and `copies`. Its holder may make only small allocations, as large ones lock it too.
constinit std::mutex mutex;

/// The caller holds the mutex.
RangeMap<Area> &areas() {
  static auto &table = *new RangeMap<Area>;
  return table;
}

/// The caller holds the mutex.
void cut(Range range, std::optional<Area::Kind> kind) {
  for (Range rest = range; rest.size != 0;) {
    const auto *found = areas().first_overlap(rest);
    if (found == nullptr)
      return;
    Area area = found->value;
    const Range whole = area.range;
    rest = Range::between(whole.end(), range.end());
    if (kind && area.kind != kind)
      continue;
    areas().erase(whole.begin);
    for (const Range part :
         {Range::between(whole.begin, range.begin), Range::between(range.end(), whole.end())})
      if ((area.range = part).size != 0)
        areas().insert(part, area);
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
  for (const auto &[range, area] : areas()) {
    if (area.kind != Area::Kind::managed_allocation)
      continue;
    const long copy =
        syscall(SYS_mmap, nullptr, range.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy != -1)
      std::memcpy(pointer_to(copy), pointer_to(range.begin), range.size);
    copies->push_back({range, copy});
  }
}

void resume_parent() {
  for (const auto &[original, copy] : *copies)
    if (copy != -1)
      syscall(SYS_munmap, copy, original.size);
  delete copies;
  mutex.unlock();
}

void resume_child() {
  for (const auto &[original, copy] : *copies) {
    areas().find(original.begin)->value = {original, Area::Kind::host_allocation};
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

void add_area(const Area &area) {
  const std::lock_guard lock(mutex);
  if (areas().insert(area.range, area) != nullptr)
    return;
  cut(area.range, std::nullopt);
  areas().insert(area.range, area);
}

std::optional<Area> find_area(Address address) {
  const std::lock_guard lock(mutex);
  const auto *found = areas().find(address);
  return found != nullptr ? std::optional(found->value) : std::nullopt;
}

std::vector<Area> list_areas(Range range) {
  std::list<Area> found;
  {
    const std::lock_guard lock(mutex);
    for (const auto *item = areas().first_overlap(range); item != nullptr;
         item = areas().first_overlap(Range::between(item->range.end(), range.end())))
      found.push_back(item->value);
  }
  return {found.begin(), found.end()};
}

std::optional<Area> take_allocation(Address begin) {
  const std::lock_guard lock(mutex);
  const auto found = areas().starting_at(begin);
  if (found == areas().end() || !found->value.is_allocation())
    return std::nullopt;
  const Area area = found->value;
  areas().erase(found);
  return area;
}

void cut_areas(Range range, Area::Kind kind) {
  const std::lock_guard lock(mutex);
  cut(range, kind);
}

} // namespace ferry::heap
