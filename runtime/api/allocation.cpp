// Routines that allocate, free and pin memory.
#include "runtime/api/interop.h"
#include "runtime/api/routine.h"
#include "runtime/mapping/table_text.h"
#include "runtime/tasks/target_task.h"
#include "support/sync/workers.h"

#include <cstdlib>
#include <unordered_set>

namespace ferry::api {
namespace {

/// What the routines have allocated for the host's device number, so that a bad free is harmless there too.
class HostHeap {
public:
  static HostHeap &instance() {
    static auto *const heap = new HostHeap;
    return *heap;
  }

  void *allocate(std::size_t size) {
    void *memory = std::malloc(size);
    if (memory == nullptr)
      fail("out of host memory: {} bytes were requested", size);
    const std::lock_guard lock(mutex_);
    live_.insert(memory);
    return memory;
  }

  void release(void *memory) {
    const std::lock_guard lock(mutex_);
    if (live_.erase(memory) == 0)
      fail("{} was not allocated for the host by Ferry, or has already been freed", memory);
    std::free(memory);
  }

private:
  std::mutex mutex_;
  std::unordered_set<void *> live_; // guarded by mutex_
};

/// The target tasks that were open when a block was freed.
class EarlierTasks final : public Reclaimer::FutureWork {
  bool is_over() const override { return task_graph().is_complete_through(last_); }
  bool advances() const override { return !Workers::is_worker() && task_graph().advances(); }

  const std::uint64_t last_ = task_graph().last_serial();
};

/// Under unified shared memory the host can use what omp_target_alloc gives.
Address allocate_for_both(Device &device, std::size_t size) {
  const Address migrating = device.info().migrates_on_demand ? device.memory().allocate_migrating(size) : 0;
  return migrating != 0 ? migrating : device.memory().allocate(MemoryKind::pinned, size);
}

/// Without a `chosen` kind, it is device memory unless the program requires unified shared memory.
Address allocate_on(Device &device, std::optional<MemoryKind> chosen, std::size_t size) {
  RunAhead::note_exposure();
  device.context().make_current();
  if (!chosen && device.info().is_gpu() && Program::instance().requirements().unified_shared_memory)
    return allocate_for_both(device, size);
  const MemoryKind kind = chosen.value_or(MemoryKind::device);
  if (kind != MemoryKind::device)
    return device.memory().allocate(kind, size);
  Address address = 0;
  device.reclaimer().borrow([&] { address = device.memory().allocate(kind, size); });
  device.reclaimer().settle();
  return address;
}

void *allocate(const char *name, Address caller, std::optional<MemoryKind> kind, std::size_t size,
               int device) noexcept {
  return routine(name, static_cast<void *>(nullptr), [&]() -> void * {
    if (size == 0)
      return nullptr;
    Target *target = target_for_routine(device);
    if (target == nullptr)
      return HostHeap::instance().allocate(size);
    try {
      const Range memory{allocate_on(target->device, kind, size), size};
      announce(&Observer::memory_changed,
               MemoryEvent{MemoryEvent::Kind::allocated, device, memory, 0, caller});
      return pointer_to(memory.begin);
    } catch (const OutOfMemory &error) {
      fail("{}{}", error.what(),
           kind.value_or(MemoryKind::device) == MemoryKind::device
               ? note_largest_mappings(target->table, nullptr)
               : "");
    }
  });
}

void release(const char *name, Address caller, void *pointer, int device) noexcept {
  status_of(name, [&] {
    if (pointer == nullptr)
      return;
    const Address address = address_of(pointer);
    Target *target = target_for_routine(device);
    auto live = target != nullptr ? target->device.memory().find(address) : std::nullopt;
    if (!live)
      for (const auto &[number, other] : open_targets()) {
        const auto allocation = other->device.memory().find(address);
        if (!allocation)
          continue;
        if (allocation->kind == MemoryKind::device)
          fail("{:#x} belongs to device {}, not to device {}", address, number, device);
        // libomp's allocators free through whichever device is the default by then.
        target = other;
        live = allocation;
      }
    if (target == nullptr)
      return HostHeap::instance().release(pointer);
    // Observers are told before the release, after which another thread may be given the same address.
    if (live && live->range.begin == address && live->owner == Owner::program)
      announce(&Observer::memory_changed,
               MemoryEvent{MemoryEvent::Kind::freed, target->observed.number, live->range, 0, caller});
    target->device.reclaimer().release(address, Interop::record_all(*target),
                                       task_graph().is_empty() ? nullptr : std::make_unique<EarlierTasks>());
  });
}

} // namespace

FERRY_EXPORT void *omp_target_alloc(std::size_t size, int device) noexcept {
  return allocate(__func__, FERRY_CALLER, std::nullopt, size, device);
}
FERRY_EXPORT void *llvm_omp_target_alloc_device(std::size_t size, int device) noexcept {
  return allocate(__func__, FERRY_CALLER, MemoryKind::device, size, device);
}
FERRY_EXPORT void *llvm_omp_target_alloc_host(std::size_t size, int device) noexcept {
  return allocate(__func__, FERRY_CALLER, MemoryKind::pinned, size, device);
}
FERRY_EXPORT void *llvm_omp_target_alloc_shared(std::size_t size, int device) noexcept {
  return allocate(__func__, FERRY_CALLER, MemoryKind::managed, size, device);
}

FERRY_EXPORT void omp_target_free(void *pointer, int device) noexcept {
  release(__func__, FERRY_CALLER, pointer, device);
}
FERRY_EXPORT void llvm_omp_target_free_device(void *pointer, int device) noexcept {
  release(__func__, FERRY_CALLER, pointer, device);
}
FERRY_EXPORT void llvm_omp_target_free_host(void *pointer, int device) noexcept {
  release(__func__, FERRY_CALLER, pointer, device);
}
FERRY_EXPORT void llvm_omp_target_free_shared(void *pointer, int device) noexcept {
  release(__func__, FERRY_CALLER, pointer, device);
}

// libomp 21 and later call these three for OpenMP 6.0's allocators of devices. Managed memory serves any set
// of devices, and the host too, so it is the one resource.
FERRY_EXPORT int __tgt_get_mem_resources(int count, const int *devices, int /*with_host*/, Address /*space*/,
                                         int *resources) noexcept {
  const auto has_managed_memory = [](int device) {
    const DeviceInfo *info = describe_device(device);
    return info != nullptr && info->is_in_process;
  };
  if (count <= 0 || !std::all_of(devices, devices + count, has_managed_memory))
    return 0;
  if (resources != nullptr)
    *resources = 0;
  return 1;
}
FERRY_EXPORT void *__tgt_omp_alloc(std::size_t size, Address /*allocator*/) noexcept {
  return allocate("omp_alloc", FERRY_CALLER, MemoryKind::managed, size, /*device=*/0);
}
FERRY_EXPORT void __tgt_omp_free(void *pointer, Address /*allocator*/) noexcept {
  release("omp_free", FERRY_CALLER, pointer, /*device=*/0);
}

/// Returns the address by which the device reaches the memory, which on most systems is the host's own.
FERRY_EXPORT void *llvm_omp_target_lock_mem(void *pointer, std::size_t size, int device) noexcept {
  return routine(__func__, static_cast<void *>(nullptr), [&] {
    RunAhead::note_exposure();
    Target *target = target_for_routine(device);
    if (target == nullptr)
      return pointer;
    target->device.pins().pin({address_of(pointer), size});
    return pointer_to(target->device.context().device_address(address_of(pointer)));
  });
}

FERRY_EXPORT void llvm_omp_target_unlock_mem(void *pointer, int device) noexcept {
  status_of(__func__, [&] {
    if (Target *target = target_for_routine(device))
      target->device.pins().unpin(address_of(pointer));
  });
}

} // namespace ferry::api
