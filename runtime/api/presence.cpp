// Routines that read and change the present table.
#include "runtime/api/routine.h"
#include "runtime/mapping/permanent.h"
#include "runtime/mapping/table_text.h"

namespace ferry::api {
namespace {

Address find_on_device(const void *pointer, int device) {
  Target *target = loaded_target(device);
  const Address host = address_of(pointer);
  if (target == nullptr || host == 0)
    return host;
  const Address mapped = mapped_address(target->table, host, /*exposes=*/true);
  RunAhead::note_exposure();
  target->run_ahead.drain();
  target->device.context().make_current();
  return mapped == 0 && target->images.unified() ? host : mapped;
}

Target &require_device(int device) {
  Target *target = loaded_target(device);
  if (target == nullptr)
    fail("device {} is the host, which has no device memory", device);
  return *target;
}

bool is_memory_of_another_device(Address address, const Target *own) {
  return std::ranges::any_of(open_targets(), [=](const std::pair<int, Target *> &open) {
    const std::optional<Allocation> allocation = open.second->device.memory().find(address);
    return open.second != own && allocation && allocation->kind == MemoryKind::device;
  });
}

} // namespace

FERRY_EXPORT int omp_target_is_present(const void *pointer, int device) noexcept {
  return routine(__func__, 0, [&] {
    Target *target = loaded_target(device);
    return pointer != nullptr &&
                   (target == nullptr || mapped_address(target->table, address_of(pointer)) != 0)
               ? 1
               : 0;
  });
}

FERRY_EXPORT void *omp_get_mapped_ptr(const void *pointer, int device) noexcept {
  return pointer_to(routine(__func__, Address{0}, [&] { return find_on_device(pointer, device); }));
}

FERRY_EXPORT int omp_target_is_accessible(const void *pointer, std::size_t size, int device) noexcept {
  return routine(__func__, 0, [&] {
    Target *target = target_for_routine(device);
    if (pointer == nullptr || is_memory_of_another_device(address_of(pointer), target))
      return 0;
    if (target == nullptr || target->device.info().reaches_host_memory)
      return 1;
    target->images.catch_up();
    if (UnifiedMemory *unified = target->images.unified_memory();
        unified != nullptr && unified->make_reachable({address_of(pointer), size}))
      return 1;
    Context &context = target->device.context();
    const auto known = context.describe(address_of(pointer));
    if (known && known->kind == MemoryKind::pinned &&
        context.device_address(address_of(pointer)) != address_of(pointer))
      return 0;
    return known && known->range.contains(Range{address_of(pointer), size}) ? 1 : 0;
  });
}

FERRY_EXPORT int omp_target_associate_ptr(const void *host_pointer, const void *device_pointer,
                                          std::size_t size, std::size_t offset, int device) noexcept {
  return status_of(__func__, [&, caller = FERRY_CALLER] {
    Target &target = require_device(device);
    if (size == 0)
      fail("the size is 0");
    const Range host{address_of(host_pointer), size};
    const Range memory{address_of(device_pointer) + offset, size};
    validate_addressable(host.begin, host);
    target.device.memory().validate(address_of(device_pointer), memory);
    RunAhead::note_exposure();
    const auto overlap = add_permanent(target.table, Entry::Origin::associated, host, memory.begin);
    // Making the same association again has no effect.
    if (overlap && !(overlap->first.begin == host.begin && overlap->first.contains(host) &&
                     overlap->second == memory.begin))
      fail("{} bytes at {:#x} overlap the {} bytes at {:#x}, which are already mapped", size, host.begin,
           overlap->first.size, overlap->first.begin);
    if (!overlap)
      announce(&Observer::memory_changed,
               MemoryEvent{MemoryEvent::Kind::associated, device, memory, host.begin, caller});
  });
}

FERRY_EXPORT int omp_target_disassociate_ptr(const void *pointer, int device) noexcept {
  return status_of(__func__, [&, caller = FERRY_CALLER] {
    PresentTable &table = require_device(device).table;
    const Address host = address_of(pointer);
    const Address memory = mapped_address(table, host);
    switch (remove_permanent(table, Entry::Origin::associated, host)) {
    case Removal::removed:
      return announce(&Observer::memory_changed,
                      MemoryEvent{MemoryEvent::Kind::disassociated, device, {memory, 0}, host, caller});
    case Removal::absent: fail("{} is not associated with any device memory", pointer);
    case Removal::other_origin: fail("{} was mapped, not associated", pointer);
    case Removal::held: fail("{} is held by an ompx_hold map", pointer);
    }
  });
}

FERRY_EXPORT void ompx_dump_mapping_tables() noexcept {
  status_of(__func__, [] {
    for (const auto &[number, target] : open_targets())
      print_message("info", describe_table(target->table, number));
  });
}

} // namespace ferry::api
