#include "plugin/drivers/sim/device_memory.h"

#include "plugin/drivers/sim/limits.h"
#include "support/base/values.h"

#include <sys/mman.h>

namespace ferry::sim {
namespace {

constexpr int reserving = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

Range reserve(std::size_t size) {
  void *memory = mmap(nullptr, size, PROT_NONE, reserving, -1, 0);
  if (memory == MAP_FAILED)
    fail("the simulator cannot reserve {} of addresses; lift the limit with 'ulimit -v unlimited'",
         format_size(size));
  return {address_of(memory), size};
}

} // namespace

DeviceMemory::DeviceMemory(AddressSpace &space)
    : space_(space), capacity_(std::min<std::size_t>(limits::memory, physical_memory())),
      reservation_(reserve(2 * device_span + device_page)),
      addresses_{round_up(reservation_.begin, device_page), device_span},
      // With room on both sides, an index that is far out of bounds still gives an address of the device.
      pages_({addresses_.begin + device_span / 4, device_span / 2}),
      is_absent_(device_span / device_page, 1) {}

DeviceMemory::~DeviceMemory() { munmap(pointer_to(reservation_.begin), reservation_.size); }

Address DeviceMemory::allocate(int ordinal, std::size_t size, int file) {
  const std::lock_guard lock(mutex_);
  if (size > capacity_)
    return 0;
  const std::size_t whole = round_up(size, device_page);
  const Range pages{whole <= unallocated() ? pages_.take(whole) : 0, whole};
  if (pages.begin == 0)
    return 0;
  void *bytes = pointer_to(host_address(pages.begin));
  constexpr int usable = PROT_READ | PROT_WRITE;
  if (mprotect(bytes, whole, usable) != 0 ||
      (file >= 0 && mmap(bytes, size, usable, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)) {
    pages_.give_back(pages);
    return 0;
  }
  madvise(bytes, whole, MADV_HUGEPAGE);
  mark(pages, false);
  allocated_ += whole;
  space_.add({MemoryKind::device, {pages.begin, size}, ordinal});
  return pages.begin;
}

void DeviceMemory::release(Address address) noexcept {
  const std::lock_guard lock(mutex_);
  const Range pages{address, round_up(space_.remove(address), device_page)};
  if (pages.size == 0)
    return;
  mark(pages, true);
  // Addresses that still have their old pages must not be handed out again.
  if (mmap(pointer_to(host_address(address)), pages.size, PROT_NONE, reserving | MAP_FIXED, -1, 0) ==
      MAP_FAILED)
    return;
  allocated_ -= pages.size;
  pages_.give_back(pages);
}

void DeviceMemory::mark(Range pages, bool is_absent) {
  std::fill_n(&is_absent_[(pages.begin - addresses_.begin) / device_page], pages.size / device_page,
              is_absent ? 1 : 0);
}

} // namespace ferry::sim
