#include "runtime/unified/host_memory.h"

#include "support/base/values.h"
#include "support/os/memory_map.h"
#include "support/os/pages.h"

#include <sys/resource.h>

namespace ferry {
namespace {

using Pages = Registrations::Pages;
using AreaKind = heap::Area::Kind;

/// A stack is registered this far below the address in use, which covers all of a stack of the usual size.
constexpr std::size_t stack_step = 8 * mib;
/// A library with more data, such as cuBLAS, is registered only when a construct names it.
constexpr std::size_t largest_unnamed_library = 32 * mib;

Range stack_from(Address address, Range stack) {
  return whole_pages_around(
      Range::between(std::max(address, stack.begin + stack_step) - stack_step, stack.end()));
}

Range find_main_stack() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  for (const MemoryArea &area : read_memory_map())
    if (area.is_main_stack()) {
      const std::size_t size = std::min<std::size_t>(limit.rlim_cur, physical_memory());
      return whole_pages_within({area.range.end() - size, size}).hull(area.range);
    }
  return {};
}

/// The parts of `bounds` in the memory areas for which `accepts` is true. Neighbours with the same protection
/// are joined, as CUDA refuses to copy across two registrations.
template <class Accepts> std::vector<Pages> list_pages(Range bounds, Accepts accepts) {
  std::vector<Pages> parts;
  for (const MemoryArea &area : read_memory_map()) {
    const Range part = area.range.intersection(bounds);
    if (part.size == 0 || !accepts(area, part))
      continue;
    if (!parts.empty() && parts.back().range.end() == part.begin &&
        parts.back().is_writable == area.is_writable && parts.back().is_readable == area.is_readable)
      parts.back().range.size += part.size;
    else
      parts.push_back({part, area.is_writable, area.is_readable});
  }
  return parts;
}

std::vector<Pages> list_pages(Range bounds) {
  return list_pages(bounds, [](const MemoryArea & /*area*/, Range /*part*/) { return true; });
}

} // namespace

HostMemory::HostMemory(heap::Heap &heap, Context &context)
    : heap_(heap), context_(context), small_heap_(heap.small_addresses()), main_stack_(find_main_stack()),
      registrations_(context) {
  add_main_stack(main_stack_.end());
}

void HostMemory::catch_up() {
  if (const std::uint64_t loads = count_loads(); loads != loads_.load(std::memory_order_acquire))
      [[unlikely]] {
    add_objects();
    loads_ = loads;
  }
  if (has_lost_.load(std::memory_order_acquire)) [[unlikely]]
    add_lost();
  // The callers' frames lie above this one.
  if (const Range frame{address_of(__builtin_frame_address(0)), 1};
      state_of(frame) == Registrations::State::absent) [[unlikely]] {
    // The C library starts some threads by internal calls, as for timers.
    heap_.note_own_stack();
    add(frame, heap_.find(frame.begin));
  }
  if (const std::uint64_t generation = heap_.generation;
      generation != heap_generation_.load(std::memory_order_acquire)) [[unlikely]] {
    add_heap();
    heap_generation_ = generation;
  }
}

void HostMemory::add_heap() {
  for (const Range range : heap_.host_memory(heap_generation_)) {
    if (!registrations_.has_gap(range))
      continue;
    const auto if_live = [&] {
      const std::optional<heap::Area> area = heap_.find(range.begin);
      return small_heap_.contains(range) || (area && area->range == range) ? std::vector<Pages>{{range}}
                                                                           : std::vector<Pages>{};
    };
    if (registrations_.add(range, if_live))
      continue;
    // The program may have protected a part, as a guard page or to keep it constant.
    registrations_.remove(range);
    if (!registrations_.add(range, [&] { return if_live().empty() ? if_live() : list_pages(range); }))
      fail("the driver cannot register {} of the heap at {:#x}, which unified_shared_memory needs{}",
           format_size(range.size), range.begin,
           help("the machine may be short of memory that can be pinned"));
  }
}

void HostMemory::add_objects() {
  for (const LoadedObject &object : loaded_objects())
    if (!heap_.is_in_runtime_library(object.extent.begin) &&
        (object.path.empty() || object.extent.size <= largest_unnamed_library))
      add_object(object, /*with_code=*/object.path.empty());
}

/// `with_code` includes the executable pages, since some linkers put constants among the code.
void HostMemory::add_object(const LoadedObject &object, bool with_code) {
  const Range extent = whole_pages_around(object.extent);
  {
    const std::lock_guard lock(mutex_);
    if (std::ranges::find(objects_, object) == objects_.end())
      objects_.push_back(object);
  }
  if (!with_code && registrations_.state_of({extent.end() - 1, 1}) != Registrations::State::absent)
    return;
  registrations_.add(extent, [&] {
    return list_pages(
        extent, [&](const MemoryArea &area, Range /*part*/) { return with_code || !area.is_executable; });
  });
}

void HostMemory::add_main_stack(Address address) {
  const Range wanted = stack_from(address, main_stack_);
  // A system call that reads the address makes Linux grow the stack that far, or fails without a signal.
  std::ignore = access(pointer_to<char>(wanted.begin), F_OK);
  registrations_.add(main_stack_, [&] {
    return list_pages(main_stack_,
                      [](const MemoryArea &area, Range /*part*/) { return area.is_main_stack(); });
  });
}

void HostMemory::add_area_part(Range part) {
  registrations_.add(part, [&] {
    std::vector<Pages> pages;
    for (const Pages &listed : list_pages(part))
      for (const heap::Area &area : heap_.find_all(listed.range))
        if (area.kind != AreaKind::managed_allocation)
          pages.push_back({area.range.intersection(listed.range), listed.is_writable, listed.is_readable});
    return pages;
  });
}

void HostMemory::add(Range range, const std::optional<heap::Area> &area) {
  const Range pages = whole_pages_around({range.begin, std::max<std::size_t>(range.size, 1)});
  if (area) {
    if (area->kind == AreaKind::stack)
      return add_area_part(stack_from(range.begin, area->range));
    // A mapping this large is a reservation or a sparsely used file. Registering it would page all of it in.
    const bool is_sparse = area->kind == AreaKind::mapping && area->range.size > physical_memory() / 4;
    if (!is_sparse)
      return add_area_part(area->range.hull(pages));
    if (range.size != 0)
      add_area_part(pages);
  } else if (registrations_.state_of({range.begin, 1}) == Registrations::State::absent &&
             context_.describe(range.begin)) {
    // The driver already knows this memory: another library has allocated it on the device, or pinned it.
  } else if (const std::optional<LoadedObject> object = object_holding(range.begin)) {
    add_object(*object, /*with_code=*/true);
  } else if (main_stack_.contains(range.begin) && is_readable({range.begin, 1})) {
    add_main_stack(range.begin);
  } else if (const Range variables = thread_variables_holding(range.begin); variables.size != 0) {
    // Those of the main thread lie in memory that the loader has mapped by itself.
    registrations_.add(whole_pages_around(variables),
                       [&] { return list_pages(whole_pages_around(variables)); });
  } else if (range.size != 0) {
    registrations_.add(pages, [&] { return list_pages(pages); });
  }
}

void HostMemory::invalidate(Range range) {
  const std::vector<Range> removed = registrations_.remove(range);
  if (removed.empty())
    return;
  const std::lock_guard lock(mutex_);
  lost_.insert(lost_.end(), removed.begin(), removed.end());
  has_lost_ = true;
}

void HostMemory::add_lost() {
  std::unique_lock lock(mutex_);
  const std::vector<Range> lost = lost_;
  lock.unlock();
  for (const Range range : lost) {
    if (!heap_.find_all(range).empty())
      add_area_part(range);
    else if (small_heap_.contains(range))
      heap_generation_ = 0;
    else if (const std::optional<LoadedObject> object = object_holding(range.begin))
      add_object(*object, /*with_code=*/true);
  }
  // The ranges stay listed until here, so that no other thread launches before they are registered again.
  lock.lock();
  for (const Range range : lost)
    if (const auto found = std::ranges::find(lost_, range); found != lost_.end())
      lost_.erase(found);
  has_lost_ = !lost_.empty();
}

void HostMemory::forget_unloaded_objects() {
  const std::vector<LoadedObject> loaded = loaded_objects();
  std::vector<LoadedObject> unloaded;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(objects_, [&](const LoadedObject &object) {
      const bool is_gone = std::ranges::find(loaded, object) == loaded.end();
      if (is_gone)
        unloaded.push_back(object);
      return is_gone;
    });
  }
  for (const LoadedObject &object : unloaded)
    registrations_.remove(whole_pages_around(object.extent));
}

} // namespace ferry
