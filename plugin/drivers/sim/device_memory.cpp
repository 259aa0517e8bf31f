#include "plugin/drivers/sim/device_memory.h"

#include "plugin/drivers/sim/limits.h"
#include "support/base/values.h"
#include "support/os/files.h"
#include "support/os/pages.h"

#include <dlfcn.h>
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

bool map_file(Address place, std::size_t size, int file) {
  return mmap(pointer_to(place), round_up(size, page_size()), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
              file, 0) != MAP_FAILED;
}

bool unmap_pages(Address place, std::size_t size) {
  return mmap(pointer_to(place), size, PROT_NONE, reserving | MAP_FIXED, -1, 0) != MAP_FAILED;
}

} // namespace

DeviceMemory::DeviceMemory(AddressSpace &space)
    : space_(space), is_open_to_host_(dlsym(RTLD_DEFAULT, "PMPI_Init") != nullptr),
      capacity_(std::min<std::size_t>(limits::memory, physical_memory())),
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
  if (!give_memory(pages, size, file)) {
    pages_.give_back(pages);
    return 0;
  }
  mark(pages, false);
  allocated_ += whole;
  space_.add({MemoryKind::device, {pages.begin, size}, ordinal});
  return pages.begin;
}

bool DeviceMemory::give_memory(Range pages, std::size_t size, int file) const {
  const Address bytes = host_address(pages.begin);
  if (mprotect(pointer_to(bytes), pages.size, PROT_READ | PROT_WRITE) != 0)
    return false;
  madvise(pointer_to(bytes), pages.size, MADV_HUGEPAGE);
  if (file >= 0)
    return map_file(bytes, size, file) && (!is_open_to_host_ || map_file(pages.begin, size, file));
  if (!is_open_to_host_)
    return true;
  const Descriptor own = anonymous_file("device memory");
  return ftruncate(own.get(), static_cast<off_t>(pages.size)) == 0 &&
         give_memory(pages, pages.size, own.get());
}

void DeviceMemory::release(Address address) noexcept {
  const std::lock_guard lock(mutex_);
  const Range pages{address, round_up(space_.remove(address), device_page)};
  if (pages.size == 0)
    return;
  mark(pages, true);
  // Addresses that still have their old pages must not be handed out again.
  if (!unmap_pages(host_address(address), pages.size) || !unmap_pages(address, pages.size))
    return;
  allocated_ -= pages.size;
  pages_.give_back(pages);
}

void DeviceMemory::mark(Range pages, bool is_absent) {
  std::fill_n(&is_absent_[(pages.begin - addresses_.begin) / device_page], pages.size / device_page,
              is_absent ? 1 : 0);
}

} // namespace ferry::sim
