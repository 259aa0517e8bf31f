#include "runtime/unified/heap/areas.h"

#include "runtime/unified/heap/small_allocations.h"
#include "runtime/unified/heap/state.h"
#include "runtime/unified/heap/system_calls.h"
#include "support/base/range_map.h"
#include "support/os/pages.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <string_view>

namespace ferry::heap {
namespace {

/// Guards the three tables and `copies`. Its holder may make only small allocations, as large ones lock it
/// too.
constinit std::mutex mutex;

/// The caller holds the mutex.
RangeMap<Area> &areas() {
  static auto &table = *new RangeMap<Area>;
  return table;
}

/// By their generations. The caller holds the mutex.
std::map<std::uint64_t, Range> &host_allocations() {
  static auto &table = *new std::map<std::uint64_t, Range>;
  return table;
}

/// The managed pages that are not both readable and writable. The caller holds the mutex.
std::map<Address, int> &protections() {
  static auto &table = *new std::map<Address, int>;
  return table;
}

/// Gives each such page of the range the protection that the program has asked for, or else `instead`.
void protect_pages(Range range, std::optional<int> instead) {
  const auto end = protections().lower_bound(range.end());
  for (auto page = protections().lower_bound(range.begin); page != end; ++page)
    system_call(SYS_mprotect, page->first, page_size(), instead.value_or(page->second));
}

void list_as_host_allocation(Area &area) {
  area.generation = note_host_memory();
  host_allocations()[area.generation] = area.range;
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
    const long copy = system_call(SYS_mmap, nullptr, range.size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    protect_pages(range, PROT_READ | PROT_WRITE);
    if (copy != -1)
      std::memcpy(pointer_to(copy), pointer_to(range.begin), range.size);
    protect_pages(range, std::nullopt);
    copies->push_back({range, copy});
  }
}

void resume_parent() {
  for (const auto &[original, copy] : *copies)
    if (copy != -1)
      system_call(SYS_munmap, copy, original.size);
  delete copies;
  mutex.unlock();
}

void resume_child() {
  for (const auto &[original, copy] : *copies) {
    list_as_host_allocation(areas().find(original.begin)->value = {original, Area::Kind::host_allocation});
    if (copy != -1 && system_call(SYS_mremap, copy, original.size, original.size,
                                  MREMAP_MAYMOVE | MREMAP_FIXED, original.begin) != -1)
      continue;
    // The child may be about to exec, so it goes on. An access must then crash, and not read a wrong value.
    system_call(SYS_mmap, original.begin, original.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                -1, 0);
    constexpr std::string_view warning = "ferry: warning: a forked child lacks one of its parent's arrays, "
                                         "as there was no memory for a copy\n";
    std::ignore = write(STDERR_FILENO, warning.data(), warning.size());
  }
  protect_pages({0, PTRDIFF_MAX}, std::nullopt);
  protections().clear();
  delete copies;
  mutex.unlock();
}

/// Fork handlers prepare in reverse order of registration. These are registered early, so that other
/// libraries' handlers can still allocate before `prepare_fork` takes the mutex.
[[gnu::constructor]] void watch_forks() { pthread_atfork(prepare_fork, resume_parent, resume_child); }

} // namespace

void add_area(Area area) {
  const std::lock_guard lock(mutex);
  if (area.kind == Area::Kind::host_allocation)
    list_as_host_allocation(area);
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

std::vector<Range> list_host_allocations(std::uint64_t known_generation) {
  std::list<Range> found;
  {
    const std::lock_guard lock(mutex);
    for (auto next = host_allocations().upper_bound(known_generation); next != host_allocations().end();
         ++next)
      found.push_back(next->second);
  }
  return {found.begin(), found.end()};
}

bool is_managed(const void *address) {
  const std::optional<Area> area =
      small::holds(address) || client == nullptr ? std::nullopt : find_area(address_of(address));
  return area && area->kind == Area::Kind::managed_allocation;
}

void note_protection(Range pages, int protection) {
  const std::lock_guard lock(mutex);
  protections().erase(protections().lower_bound(pages.begin), protections().lower_bound(pages.end()));
  if (protection != (PROT_READ | PROT_WRITE))
    for (Address page = pages.begin; page < pages.end(); page += page_size())
      protections()[page] = protection;
}

std::optional<Area> take_allocation(Address begin) {
  const std::lock_guard lock(mutex);
  const auto found = areas().starting_at(begin);
  if (found == areas().end() || !found->value.is_allocation())
    return std::nullopt;
  const Area area = found->value;
  areas().erase(found);
  host_allocations().erase(area.generation);
  protect_pages(area.range, PROT_READ | PROT_WRITE);
  protections().erase(protections().lower_bound(area.range.begin),
                      protections().lower_bound(area.range.end()));
  return area;
}

void cut_areas(Range range, Area::Kind kind) {
  const std::lock_guard lock(mutex);
  cut(range, kind);
}

} // namespace ferry::heap
