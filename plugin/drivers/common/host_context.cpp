#include "plugin/drivers/common/host_context.h"

#include "plugin/drivers/common/shared_pages.h"
#include "support/os/memory_map.h"

#include <sys/mman.h>

namespace ferry {
namespace {

/// Shared pages that count as a device's memory.
class ListedPages final : public SharedMemory {
public:
  ListedPages(AddressSpace &space, int ordinal, std::unique_ptr<SharedMemory> pages)
      : space_(space), pages_(std::move(pages)) {
    range = pages_->range;
    descriptor = std::move(pages_->descriptor);
    space_.add({MemoryKind::device, range, ordinal});
  }
  ~ListedPages() override { space_.remove(range.begin); }

private:
  AddressSpace &space_;
  std::unique_ptr<SharedMemory> pages_;
};

} // namespace

Address HostContext::allocate(MemoryKind kind, std::size_t size) {
  if (size > physical_memory())
    return 0;
  void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return 0;
  madvise(memory, size, MADV_HUGEPAGE);
  space_.add({kind, {address_of(memory), size}, ordinal_});
  return address_of(memory);
}

void HostContext::release(MemoryKind /*kind*/, Address address) noexcept {
  if (const std::size_t size = space_.remove(address))
    munmap(pointer_to(address), size);
}

std::size_t HostContext::free_memory() {
  return static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES)) * page_size();
}

bool HostContext::pin(Range range, bool is_writable) {
  // A GPU's driver also refuses pages that lack the access that is asked for.
  for (const MemoryArea &area : read_memory_map())
    if (area.range.overlaps(range) && !(area.is_readable && (area.is_writable || !is_writable)))
      return false;
  return space_.add({MemoryKind::pinned, range, ordinal_});
}

std::unique_ptr<SharedMemory> HostContext::create_shared(std::size_t size) {
  return adopt(std::make_unique<SharedPages>(size));
}

std::unique_ptr<SharedMemory> HostContext::import_shared(Descriptor descriptor, std::size_t size) {
  return adopt(std::make_unique<SharedPages>(std::move(descriptor), size));
}

std::unique_ptr<SharedMemory> HostContext::adopt(std::unique_ptr<SharedMemory> pages) {
  return std::make_unique<ListedPages>(space_, ordinal_, std::move(pages));
}

} // namespace ferry
