#include "runtime/devices/heap_client.h"

#include "runtime/abi/libomp.h"
#include "runtime/devices/devices.h"
#include "support/base/values.h"
#include "support/hooks/loader_lock.h"
#include "support/os/pages.h"

namespace ferry {
namespace {

void warn_of_full_device(std::size_t size) {
  static std::atomic_flag warned;
  if (settings().managed_limit || warned.test_and_set())
    return;
  print_warning(fmt::format("an allocation of {} stays in host memory, as the device has no room for it",
                            format_size(size)) +
                note("kernels read such memory across the bus; only the first such allocation is reported"));
}

class HeapClient final : public heap::Client {
public:
  std::optional<heap::Area> allocate_managed(std::size_t size) noexcept override try {
    // An allocation from within Ferry's own set-up must not start that set-up again.
    if (is_setting_up())
      return std::nullopt;
    const DeviceInfo *info = describe_device(0);
    if (info == nullptr || info->reaches_host_memory) {
      find_heap()->step_aside();
      return std::nullopt;
    }
    if (!info->migrates_on_demand || settings().managed_limit == 0)
      return std::nullopt;
    const UnifiedMemory *unified = UnifiedMemory::if_started();
    Target *target =
        target_for_heap(unified != nullptr ? std::optional(unified->latest_device()) : std::nullopt);
    if (target == nullptr)
      return std::nullopt;
    Pool &pool = target->device.memory().managed_pool();
    Pool::Block *block = pool.allocate(size);
    if (block == nullptr) {
      warn_of_full_device(size);
      return std::nullopt;
    }
    if (block->range.begin % page_size() != 0) {
      pool.release(block);
      return std::nullopt;
    }
    return heap::Area{
        {block->range.begin, size}, heap::Area::Kind::managed_allocation, block, block->is_untouched};
  } catch (const std::exception &) {
    // Host memory will do. The next construct reports what is wrong with the device.
    return std::nullopt;
  }

  void release_managed(void *handle) noexcept override {
    auto *block = static_cast<Pool::Block *>(handle);
    if (UnifiedMemory *unified = UnifiedMemory::if_started())
      unified->migration().forget(block->range);
    block->slab->pool->release(block);
  }

  void invalidate(Range range) noexcept override {
    if (UnifiedMemory *unified = UnifiedMemory::if_started())
      unified->host_memory().invalidate(range);
  }
  void note_dlclose() noexcept override {
    if (UnifiedMemory *unified = UnifiedMemory::if_started())
      unified->host_memory().forget_unloaded_objects();
  }
};

} // namespace

void connect_heap() {
  heap::Heap *heap = find_heap();
  if (heap == nullptr)
    return;
  // Otherwise a tool that allocates while libomp starts would make libomp wait for itself.
  __kmpc_get_target_offload();
  static auto &client = *new HeapClient;
  heap->attach(client);
}

} // namespace ferry
