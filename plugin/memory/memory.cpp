#include "plugin/memory/memory.h"

#include "support/base/text.h"
#include "support/base/values.h"

namespace ferry {

void refuse_range(Range allocation, Range range) {
  if (range.wraps())
    fail("{} bytes at {:#x} wrap around the address space", range.size, range.begin);
  if (range.begin < allocation.begin)
    fail("{} bytes at {:#x} start {} before the {}-byte allocation at {:#x}", range.size, range.begin,
         format_size(allocation.begin - range.begin), allocation.size, allocation.begin);
  const std::size_t excess = range.end() - allocation.end();
  fail("{} bytes at offset {} overrun the {}-byte allocation at {:#x} by {}", range.size,
       range.begin - allocation.begin, allocation.size, allocation.begin, format_count(excess, "byte"));
}

void validate_addressable(Address pointer, Range range) {
  if (pointer == 0)
    fail("the pointer is null");
  if (range.begin < pointer || range.wraps())
    fail("{} bytes at offset {} from {:#x} wrap around the address space", range.size, range.begin - pointer,
         pointer);
}

Pool::Block *Memory::allocate_block(std::size_t size) {
  if (Pool::Block *block = pool_.allocate(size))
    return block;
  trim_quarantine(0);
  const bool may_have_room = has_red_zones_ || managed_pool_.usage().idle != 0;
  managed_pool_.trim();
  if (Pool::Block *block = may_have_room ? pool_.allocate(size) : nullptr)
    return block;
  const std::size_t managed = budget_.managed_bytes();
  const Pool::Usage usage = pool_.usage();
  throw OutOfMemory(
      fmt::format("out of device memory: {} were requested, {} are free, {} are in use and {} are pooled",
                  format_size(size), format_size(context_.free_memory()), format_size(usage.in_use),
                  format_size(usage.reserved - usage.in_use)) +
      (managed != 0 ? note(format_size(managed) + " are kept for the heap; FERRY_MANAGED_LIMIT lowers that")
                    : ""));
}

void Memory::recycle(Pool::Block *block) {
  constexpr std::size_t most_quarantined = 256 * mib;
  if (!has_red_zones_) [[likely]]
    return block->slab->pool->release(block);
  trim_quarantine(most_quarantined);
  const std::lock_guard lock(quarantine_mutex_);
  quarantined_ += quarantine_.emplace_back(block)->range.size;
}

void Memory::trim_quarantine(std::size_t keep) {
  const std::lock_guard lock(quarantine_mutex_);
  for (; quarantined_ > keep; quarantine_.pop_front()) {
    quarantined_ -= quarantine_.front()->range.size;
    quarantine_.front()->slab->pool->release(quarantine_.front());
  }
}

Address Memory::allocate(MemoryKind kind, std::size_t size) {
  const std::size_t padded = std::max(size, size + (has_red_zones_ ? Pool::alignment : 0));
  Pool::Block *block = kind == MemoryKind::device ? allocate_block(padded) : nullptr;
  const Range range{block != nullptr ? block->range.begin : context_.allocate(kind, size), size};
  if (range.begin == 0)
    throw OutOfMemory(fmt::format("out of {} memory: {} were requested",
                                  kind == MemoryKind::pinned ? "pinned host" : "managed", format_size(size)));
  registry_.add({&range, 1}, {{}, block, kind, Owner::program});
  return range.begin;
}

Address Memory::allocate_migrating(std::size_t size) {
  Pool::Block *block = managed_pool_.allocate(std::max(size, size + (has_red_zones_ ? Pool::alignment : 0)));
  if (block == nullptr)
    return 0;
  const Range range{block->range.begin, size};
  registry_.add({&range, 1}, {{}, block, MemoryKind::managed, Owner::program});
  return range.begin;
}

void Memory::release(Address address) {
  if (Pool::Block *block = retire(address))
    recycle(block);
}

Pool::Block *Memory::retire(Address address) {
  const auto allocation = registry_.remove(address, Owner::program);
  if (!allocation)
    refuse_release(address);
  if (allocation->block == nullptr)
    context_.release(allocation->kind, address);
  return allocation->block;
}

void Memory::refuse_release(Address address) {
  if (const auto allocation = registry_.find(address)) {
    if (allocation->owner == Owner::shared)
      fail("{:#x} belongs to a shared buffer, which ferry_buffer_close frees", address);
    if (allocation->owner != Owner::program)
      fail("{:#x} belongs to a {}, and was not allocated by the program", address,
           allocation->owner == Owner::image ? "declare target variable" : "mapped variable");
    fail("{:#x} is not the start of an allocation: it is {} into the {}-byte allocation at {:#x}", address,
         format_size(address - allocation->range.begin), allocation->range.size, allocation->range.begin);
  }
  if (is_pooled(address))
    fail("{:#x} has already been freed", address);
  fail("{:#x} was not allocated on this device by Ferry, or has already been freed", address);
}

Address Memory::allocate_pack(std::span<Range> parts, std::size_t spare_tail) {
  Pool::Block *block = allocate_block(parts.back().end() + spare_tail);
  for (Range &part : parts)
    part.begin += block->range.begin;
  registry_.add(parts, {{}, block, MemoryKind::device, Owner::runtime});
  return block->range.begin;
}

void Memory::release_parts(std::span<const Address> begins) {
  while (!begins.empty())
    if (Pool::Block *block = registry_.remove_until_block_is_free(begins, pool_))
      recycle(block);
}

std::optional<DeviceRange> Memory::validate(Address pointer, Range range, bool host_allowed) {
  validate_addressable(pointer, range);
  // The allocation is found by the pointer, so that a large offset cannot land in a neighbour unnoticed. Only
  // the base of a mapped array section may lie outside its allocation, which is then found by the range.
  const auto by_pointer = registry_.find(pointer);
  if (range.begin != pointer &&
      !(by_pointer && (by_pointer->range.begin == pointer || by_pointer->owner == Owner::program)))
    if (const auto section = registry_.find(range.begin); section && section->owner == Owner::runtime)
      return DeviceRange(section->range, range);
  if (by_pointer)
    return DeviceRange(by_pointer->range, range);
  // The driver sees only the slabs, so it would call freed memory valid.
  if (is_pooled(pointer))
    fail("{:#x} is in no live allocation: it has been freed, or is past the end of one", pointer);

  if (const auto foreign = context_.describe(pointer)) {
    if (foreign->kind == MemoryKind::device && foreign->ordinal != ordinal_)
      fail("{:#x} belongs to another device", pointer);
    // The host's own memory may have been registered in several parts.
    if (host_allowed && foreign->kind == MemoryKind::pinned && !foreign->range.contains(range))
      return std::nullopt;
    return DeviceRange(foreign->range, range);
  }
  if (host_allowed)
    return std::nullopt;
  fail("{:#x} is not device memory: it is a host pointer, or has been freed", pointer);
}

void Memory::validate_host(Address pointer, Range range) {
  validate_addressable(pointer, range);
  const auto known = context_.describe(range.begin);
  if (known && known->kind == MemoryKind::device)
    fail("{:#x} is device memory, but is given as a host pointer", pointer);
  if (const auto allocation = known ? registry_.find(pointer) : std::nullopt)
    require_inside(allocation->range, range);
}

} // namespace ferry
