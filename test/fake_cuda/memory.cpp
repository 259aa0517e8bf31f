// The entry points that allocate, pin and describe memory.
#include "test/fake_cuda/machine.h"

#include <sys/mman.h>

#include <algorithm>

// Ferry calls the version that all drivers have.
#undef cuMemPrefetchAsync
extern "C" [[gnu::visibility("default")]] CUresult cuMemPrefetchAsync(CUdeviceptr, std::size_t, CUdevice,
                                                                      CUstream); // NOLINT

namespace fake_cuda {
namespace {

using Kind = Allocation::Kind;

bool on_device(Kind kind) { return kind == Kind::device || kind == Kind::variable; }
bool on_host(Kind kind) { return kind == Kind::pinned || kind == Kind::registered; }

std::byte *map_pages(std::size_t size, int protection) {
  void *pages = mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(pages != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
  return static_cast<std::byte *>(pages);
}

std::size_t &bytes_like(const Allocation &allocation) {
  return on_host(allocation.kind) ? machine().usage.pinned_bytes : allocation.device->allocated;
}

const Allocation &list(const Allocation &allocation) {
  bytes_like(allocation) += allocation.size;
  Usage &usage = machine().usage;
  usage.peak_pinned_bytes = std::max(usage.peak_pinned_bytes, usage.pinned_bytes);
  return machine().allocations[allocation.begin] = allocation;
}

void release_one_of(std::initializer_list<Kind> kinds, CUdeviceptr begin) {
  const auto found = machine().allocations.find(begin);
  require(found != machine().allocations.end() && std::ranges::count(kinds, found->second.kind) != 0);
  wait_for_device(current_device());
  release(begin);
}

void write_attribute(const Allocation *allocation, CUpointer_attribute attribute, void *value) {
  const Allocation known = allocation != nullptr ? *allocation : Allocation{};
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    *static_cast<unsigned *>(value) = allocation == nullptr ? 0U
                                      : on_host(known.kind) ? unsigned{CU_MEMORYTYPE_HOST}
                                                            : unsigned{CU_MEMORYTYPE_DEVICE};
    break;
  case CU_POINTER_ATTRIBUTE_IS_MANAGED: *static_cast<bool *>(value) = known.kind == Kind::managed; break;
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    *static_cast<int *>(value) = allocation != nullptr ? known.device->ordinal : CU_DEVICE_INVALID;
    break;
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *static_cast<CUdeviceptr *>(value) = known.begin; break;
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *static_cast<std::size_t *>(value) = known.size; break;
  default: throw Refusal{CUDA_ERROR_NOT_SUPPORTED};
  }
}

} // namespace

const Allocation &allocate(Kind kind, std::size_t size) {
  Device &device = current_device();
  require(size != 0);
  require(size <= device_memory - (on_host(kind) ? 0 : device.allocated), CUDA_ERROR_OUT_OF_MEMORY);
  std::byte *backing = map_pages(size, PROT_READ | PROT_WRITE);
  // New memory is not zero. Spoiling its start shows that, without touching every page.
  constexpr std::size_t spoiled_bytes = 65536;
  std::memset(backing, 0xcd, std::min(size, spoiled_bytes));
  const std::byte *begin = on_device(kind) ? map_pages(size, PROT_NONE) : backing;
  return list({kind, reinterpret_cast<CUdeviceptr>(begin), size, backing, &device});
}

void release(CUdeviceptr begin) {
  const Allocation allocation = machine().allocations.extract(begin).mapped();
  bytes_like(allocation) -= allocation.size;
  if (on_device(allocation.kind))
    munmap(reinterpret_cast<void *>(begin), allocation.size);
  if (allocation.kind != Kind::registered)
    munmap(allocation.backing, allocation.size);
}

const Allocation *find_allocation(CUdeviceptr address, std::size_t size) {
  const auto above = machine().allocations.upper_bound(address);
  if (above == machine().allocations.begin())
    return nullptr;
  const Allocation &below = std::prev(above)->second;
  const std::size_t offset = address - below.begin;
  return offset < below.size && size <= below.size - offset ? &below : nullptr;
}

void *reach(CUdeviceptr address, std::size_t size) {
  if (const Allocation *allocation = find_allocation(address, size))
    return allocation->backing + (address - allocation->begin);
  if (machine().working != nullptr)
    machine().working->sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
  return nullptr;
}

} // namespace fake_cuda

using namespace fake_cuda;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style

CUresult cuMemAlloc(CUdeviceptr *address, std::size_t size) {
  return call(__func__, [&] { *address = allocate(Kind::device, size).begin; });
}

CUresult cuMemAllocManaged(CUdeviceptr *address, std::size_t size, unsigned /*flags*/) {
  return call(__func__, [&] { *address = allocate(Kind::managed, size).begin; });
}

CUresult cuMemHostAlloc(void **pointer, std::size_t size, unsigned /*flags*/) {
  return call(__func__, [&] { *pointer = allocate(Kind::pinned, size).backing; });
}

CUresult cuMemHostRegister(void *pointer, std::size_t size, unsigned /*flags*/) {
  return call(__func__, [&] {
    const auto begin = reinterpret_cast<CUdeviceptr>(pointer);
    require(begin != 0 && size != 0);
    const auto next = machine().allocations.lower_bound(begin);
    require(find_allocation(begin, 1) == nullptr &&
                (next == machine().allocations.end() || next->first - begin >= size),
            CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    list({Kind::registered, begin, size, static_cast<std::byte *>(pointer), &current_device()});
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned /*flags*/) {
  return call(__func__, [&] {
    *address = reinterpret_cast<CUdeviceptr>(pointer);
    const Allocation *allocation = find_allocation(*address, 1);
    require(allocation != nullptr && !on_device(allocation->kind));
    // Nothing is at that address. It only has to differ.
    if (allocation->kind == Kind::registered && has_feature("host_pointers", true) == 0)
      *address |= CUdeviceptr{1} << 47U;
  });
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, std::size_t size, CUdevice /*to*/, CUstream /*stream*/) {
  return call(__func__, [&] {
    const Allocation *allocation = find_allocation(address, size);
    require(allocation != nullptr && allocation->kind == Kind::managed);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call(__func__, [&] { release_one_of({Kind::device, Kind::managed}, address); });
}

CUresult cuMemFreeHost(void *pointer) {
  return call(__func__, [&] { release_one_of({Kind::pinned}, reinterpret_cast<CUdeviceptr>(pointer)); });
}

CUresult cuMemHostUnregister(void *pointer) {
  return call(__func__, [&] { release_one_of({Kind::registered}, reinterpret_cast<CUdeviceptr>(pointer)); });
}

CUresult cuMemGetInfo(std::size_t *available, std::size_t *total) {
  return call(__func__, [&] {
    *available = device_memory - current_device().allocated;
    *total = device_memory;
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
  return call(__func__, [&] {
    for (unsigned index = 0; index < count; ++index)
      write_attribute(find_allocation(address, 1), attributes[index], values[index]);
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
