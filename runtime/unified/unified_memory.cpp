#include "runtime/unified/unified_memory.h"

#include "runtime/mapping/source_text.h"
#include "support/base/words.h"
#include "support/os/memory_map.h"
#include "support/os/pages.h"
#include "support/processor/processor.h"

#include <dlfcn.h>
#include <pthread.h>

#include <cstring>

namespace ferry {
namespace {

std::atomic<UnifiedMemory *> started{nullptr};

/// Linux maps nothing below 64 KiB, and nothing beyond 47 bits unless the program asks for that.
bool may_be_host_address(Address value) {
  return value >= 64 * kib && value < Address{1} << host_processor.address_bits;
}

/// Only small objects are searched: containers, descriptors and closures, which hold their data's addresses.
template <class Visit> void for_each_stored_address(Range object, Visit visit) {
  constexpr std::size_t largest_searched = 512;
  if (object.size > largest_searched)
    return;
  for_each_aligned_word(object.begin, {pointer_to<const std::byte>(object.begin), object.size},
                        [&](Address word, std::size_t offset) {
                          if (may_be_host_address(word))
                            visit(word, offset);
                        });
}

} // namespace

heap::Heap *find_heap() {
  // No lock guards this, since `dlsym` waits for libraries' constructors, which may call this function too.
  static std::atomic<heap::Heap *> found{nullptr};
  if (found != nullptr)
    return found;
  auto *entry = reinterpret_cast<heap::Heap *(*)()>(dlsym(RTLD_DEFAULT, heap::entry_name));
  return found = entry != nullptr && entry()->serves_malloc() ? entry() : nullptr;
}

UnifiedMemory &UnifiedMemory::start(Context &context, int device) {
  if (started == nullptr) {
    pthread_atfork(nullptr, nullptr, [] { started = nullptr; });
    started = new UnifiedMemory(*find_heap(), context, device);
  }
  return *started;
}

UnifiedMemory *UnifiedMemory::if_started() { return started.load(std::memory_order_acquire); }

UnifiedMemory::Place UnifiedMemory::reach(Range range, bool is_certain) {
  using State = Registrations::State;
  if (!may_be_host_address(range.begin) || range.wraps())
    return {};
  const Range bytes{range.begin, std::max<std::size_t>(range.size, 1)};
  if (const State state = host_memory_.state_of(bytes); state != State::absent)
    return {state == State::registered};
  const std::optional<heap::Area> area = heap_.find(range.begin);
  if (area && area->kind == heap::Area::Kind::managed_allocation)
    return {.allocation = area->range};
  if (!area && !is_certain)
    return {};
  host_memory_.add(range, area);
  return {host_memory_.covers(bytes)};
}

void UnifiedMemory::prepare(int device, ConstructKind kind, const Clauses &clauses, Migration::Moves &moves) {
  if (latest_device() != device)
    latest_device_ = device;
  host_memory_.catch_up();
  moves.clear();
  for (const MapItem &item : clauses.items) {
    const auto use = [&](Range range, bool is_certain) {
      const Place place = reach(range, is_certain);
      if (place.allocation.size != 0)
        migration_.consider({kind, item, range, place.allocation}, moves);
      return place.is_registered;
    };
    // These get a copy, or name memory that is already on the device.
    if (item.flags.close || item.flags.strided)
      continue;
    if (item.flags.literal) {
      use({item.base, 0}, /*is_certain=*/false);
      continue;
    }
    if (item.pointer != 0)
      reach({item.pointer, sizeof(Address)}, /*is_certain=*/true);
    const bool is_on_host =
        item.flags.firstprivate ? host_memory_.covers(item.range) : use(item.range, /*is_certain=*/true);
    if (is_on_host)
      for_each_stored_address(item.range, [&](Address address, std::size_t /*offset*/) {
        use({address, 0}, /*is_certain=*/false);
      });
  }
}

bool UnifiedMemory::make_reachable(Range range) {
  host_memory_.catch_up();
  const Place place = reach(range, /*is_certain=*/true);
  return place.is_registered || place.allocation.contains(range);
}

std::optional<Range> UnifiedMemory::find_allocation(Address address) {
  const std::optional<heap::Area> area = heap_.find(address);
  return area && area->is_allocation() ? std::optional(area->range) : std::nullopt;
}

std::string UnifiedMemory::note_unreachable(const Clauses &clauses) {
  const std::vector<MemoryArea> areas = read_memory_map();
  const auto area_at = [&](Address address) {
    return std::ranges::find_if(areas, [=](const MemoryArea &area) { return area.range.contains(address); });
  };
  // The driver cannot be asked once a kernel has failed, but device memory shows as an unreadable area.
  const auto is_out_of_reach = [&](Address address) {
    const std::optional<heap::Area> in_heap = heap_.find(address);
    if (host_memory_.covers({address, 1}) ||
        (in_heap && in_heap->kind == heap::Area::Kind::managed_allocation))
      return false;
    const auto area = area_at(address);
    return area == areas.end() || (area->is_readable && !area->name.starts_with("/dev/nvidia"));
  };
  const auto describe = [&](Address address) {
    const auto area = area_at(address);
    if (area == areas.end())
      return fmt::format("{:#x}, where the program has no memory", address);
    const bool was_refused = host_memory_.state_of({address, 1}) == Registrations::State::refused;
    return fmt::format("{:#x}, in {} that {}", address,
                       area->name.empty() ? "memory" : "a mapping of " + area->name,
                       was_refused ? "the driver has refused to register" : "is not registered");
  };

  std::string notes;
  for (const MapItem &item : clauses.items) {
    if (item.flags.literal || item.range.begin == 0)
      continue;
    const std::string name = quote_expression(item.name, "an argument");
    if (!item.flags.firstprivate && is_out_of_reach(item.range.begin)) {
      notes += note(fmt::format("{} is at {}", name, describe(item.range.begin)));
      continue;
    }
    // Unlike `prepare`, this also searches the first bytes of what a pointer points at.
    constexpr std::size_t searched_behind_pointer = 64;
    const Range object{item.range.begin, item.range.size != 0 ? item.range.size : searched_behind_pointer};
    if (host_memory_.covers(object))
      for_each_stored_address(object, [&](Address address, std::size_t offset) {
        if (is_out_of_reach(address) && heap_.find(address))
          notes +=
              note(fmt::format("at offset {}, {} holds the address {}", offset, name, describe(address)));
      });
  }
  return notes;
}

} // namespace ferry
