// The calls that map memory or take its pages away. The GPU keeps the pages that were registered, whatever
// is at their addresses later, so the runtime must hear of each change.
#include "runtime/unified/heap/mappings.h"

#include "runtime/unified/heap/areas.h"
#include "runtime/unified/heap/callers.h"
#include "runtime/unified/heap/small_allocations.h"
#include "runtime/unified/heap/state.h"
#include "runtime/unified/heap/system_calls.h"
#include "support/base/export.h"
#include "support/os/pages.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstdarg>
#include <cstring>

namespace ferry::heap {
namespace {

constinit Replaced<void *(void *, std::size_t, int, int, int, off_t)> replaced_mmap("mmap");
constinit Replaced<int(void *, std::size_t)> replaced_munmap("munmap");
constinit Replaced<void *(void *, std::size_t, std::size_t, int, ...)> replaced_mremap("mremap");
constinit Replaced<int(void *, std::size_t, int)> replaced_madvise("madvise");
constinit Replaced<int(void *, std::size_t, int)> replaced_mprotect("mprotect");
constinit Replaced<void *(int, const void *, int)> replaced_shmat("shmat");
constinit Replaced<int(const void *)> replaced_shmdt("shmdt");
constinit Replaced<int(void *)> replaced_dlclose("dlclose");

[[gnu::constructor]] void find_replaced_mapping_calls() {
  replaced_mmap.find();
  replaced_munmap.find();
  replaced_mremap.find();
  replaced_madvise.find();
  replaced_mprotect.find();
  replaced_shmat.find();
  replaced_shmdt.find();
  replaced_dlclose.find();
}

/// A library that hooks the C library's function, as UCX does, carries it out by `syscall`. So a call that
/// has come that way must not go back to the function.
template <class Result, class Function, class... Arguments>
Result pass_on(Replaced<Function> &function, long number, Arguments... arguments) {
  return is_in_system_call
             ? (Result)system_call(number, (long)arguments...) // NOLINT(*-casting,*-cstyle-cast,*-int-to-ptr)
             : function(arguments...);
}

bool is_watching() { return small::addresses.size != 0 && !has_stepped_aside; }

Range pages_at(const void *begin, std::size_t size) {
  return {address_of(begin), round_up(size, page_size())};
}

void note_new_pages(Range range) {
  if (!is_watching())
    return;
  const int error = errno;
  invalidate(range);
  errno = error;
}

void note_mapping(Range range, Address call) {
  if (!is_watching() || small::addresses.overlaps(range) || classify_caller(call) == Caller::runtime)
    return;
  const std::optional<Area> area = find_area(range.begin);
  if (!area || !area->range.contains(range))
    add_area({range, Area::Kind::mapping});
}

/// Must precede the system call, since another thread may get the addresses as soon as they are unmapped.
void note_unmapping(Range range, Address call) {
  if (!is_watching() || range.wraps() || range.begin % page_size() != 0)
    return;
  // The runtime's mappings are no areas. And mimalloc unmaps under its own lock, where nothing may allocate.
  if (classify_caller(call) != Caller::runtime)
    cut_areas(range, Area::Kind::mapping);
  invalidate(range);
}

/// A mapping over managed pages would take them from the GPU for good. Fresh private pages differ from them
/// only in their bytes and their protection. Returns false for any other mapping.
bool renew_managed_pages(void *wanted, std::size_t size, int protection, int flags) {
  constexpr int renewing = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
  const Range pages = pages_at(wanted, size);
  if ((flags & (renewing | MAP_TYPE)) != renewing || size == 0 || !is_managed(wanted) ||
      !find_area(pages.begin)->range.contains(pages) || mprotect(wanted, size, PROT_READ | PROT_WRITE) != 0)
    return false;
  std::memset(wanted, 0, pages.size);
  return mprotect(wanted, size, protection) == 0;
}

void *map(void *wanted, std::size_t size, int protection, int flags, int file, off_t offset, Address call) {
  if (renew_managed_pages(wanted, size, protection, flags))
    return wanted;
  void *begin = pass_on<void *>(replaced_mmap, SYS_mmap, wanted, size, protection, flags, file, offset);
  if (begin == MAP_FAILED)
    return begin;
  if ((flags & MAP_FIXED) != 0)
    note_new_pages(pages_at(begin, size));
  note_mapping(pages_at(begin, size), call);
  return begin;
}

} // namespace

Address map_pages(std::size_t size) {
  void *begin = replaced_mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return begin != MAP_FAILED ? address_of(begin) : 0;
}

Address reserve_pages(std::size_t size) {
  void *begin = replaced_mmap(nullptr, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return begin != MAP_FAILED ? address_of(begin) : 0;
}

void unmap_pages(Range range) {
  if (range.size != 0)
    replaced_munmap(pointer_to(range.begin), range.size);
}

} // namespace ferry::heap

using namespace ferry;
using namespace ferry::heap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones

FERRY_EXPORT void *mmap(void *wanted, std::size_t size, int protection, int flags, int file,
                        off_t offset) noexcept {
  return map(wanted, size, protection, flags, file, offset, FERRY_CALLER);
}

FERRY_EXPORT void *mmap64(void *wanted, std::size_t size, int protection, int flags, int file,
                          off_t offset) noexcept {
  return map(wanted, size, protection, flags, file, offset, FERRY_CALLER);
}

FERRY_EXPORT int munmap(void *begin, std::size_t size) noexcept {
  note_unmapping(pages_at(begin, size), FERRY_CALLER);
  return pass_on<int>(replaced_munmap, SYS_munmap, begin, size);
}

FERRY_EXPORT void *mremap(void *begin, std::size_t size, std::size_t new_size, int flags, ...) noexcept {
  std::va_list more;
  va_start(more, flags);
  // Every flag but this one comes with an address.
  void *wanted = (flags & ~MREMAP_MAYMOVE) != 0 ? va_arg(more, void *) : nullptr;
  va_end(more);
  const Range pages = pages_at(begin, size);
  const std::optional<Area> before = is_watching() ? find_area(pages.begin) : std::nullopt;
  note_unmapping(pages, FERRY_CALLER);
  void *moved = pass_on<void *>(replaced_mremap, SYS_mremap, begin, size, new_size, flags, wanted);
  if (moved == MAP_FAILED) {
    // The pages are still there, as when they could not grow in place.
    if (const int error = errno; before && before->kind == Area::Kind::mapping && !find_area(pages.begin)) {
      add_area({before->range.intersection(pages), Area::Kind::mapping});
      errno = error;
    }
    return moved;
  }
  note_new_pages(pages_at(moved, new_size));
  note_mapping(pages_at(moved, new_size), FERRY_CALLER);
  return moved;
}

FERRY_EXPORT int madvise(void *begin, std::size_t size, int advice) noexcept {
  // The driver keeps managed pages whatever Linux is told.
  if (advice == MADV_DONTNEED && address_of(begin) % page_size() == 0 && is_managed(begin)) {
    std::memset(begin, 0, pages_at(begin, size).intersection(find_area(address_of(begin))->range).size);
    return 0;
  }
  if (advice == MADV_FREE && is_managed(begin))
    return 0;
  const int result = pass_on<int>(replaced_madvise, SYS_madvise, begin, size, advice);
  if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE)
    note_new_pages(pages_at(begin, size));
  return result;
}

FERRY_EXPORT int mprotect(void *begin, std::size_t size, int protection) noexcept {
  const int result = pass_on<int>(replaced_mprotect, SYS_mprotect, begin, size, protection);
  if (result == 0 && is_managed(begin))
    note_protection(pages_at(begin, size), protection);
  else if (result == 0)
    note_new_pages(pages_at(begin, size));
  return result;
}

FERRY_EXPORT void *shmat(int segment, const void *wanted, int flags) noexcept {
  void *begin = replaced_shmat(segment, wanted, flags);
  if (shmid_ds facts{}; begin != MAP_FAILED && shmctl(segment, IPC_STAT, &facts) == 0) {
    note_new_pages(pages_at(begin, facts.shm_segsz));
    note_mapping(pages_at(begin, facts.shm_segsz), FERRY_CALLER);
  }
  return begin;
}

FERRY_EXPORT int shmdt(const void *begin) noexcept {
  if (const std::optional<Area> area = is_watching() ? find_area(address_of(begin)) : std::nullopt)
    note_unmapping(area->range, FERRY_CALLER);
  return replaced_shmdt(begin);
}

FERRY_EXPORT int dlclose(void *library) noexcept {
  const int result = replaced_dlclose(library);
  if (Client *runtime = client.load())
    runtime->note_dlclose();
  return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
