#include "plugin/drivers/cuda/cuda_shared_memory.h"

namespace ferry::cuda {
namespace {

constexpr auto by_descriptor = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

CUmemAllocationProp shareable_on(const Gpu &gpu) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.requestedHandleTypes = by_descriptor;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, gpu.device};
  return properties;
}

/// The object is set up in several steps, and its destructor undoes those that have succeeded.
class CudaSharedMemory final : public SharedMemory {
public:
  CudaSharedMemory(const Gpu &gpu, std::size_t size)
      : gpu_(gpu), api_(gpu.api), properties_(shareable_on(gpu)) {
    std::size_t page = 0;
    api_.check(api_.cuMemGetAllocationGranularity(&page, &properties_, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
               "asking for the page size of shareable memory");
    range.size = round_up(size, page);
  }
  ~CudaSharedMemory() override {
    const Current current(gpu_);
    if (mapped_)
      api_.cuMemUnmap(range.begin, range.size);
    if (range.begin != 0)
      api_.cuMemAddressFree(range.begin, range.size);
    if (handle_)
      api_.cuMemRelease(*handle_);
  }

  bool create() {
    CUmemGenericAllocationHandle handle = 0;
    const CUresult result = api_.cuMemCreate(&handle, range.size, &properties_, 0);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
      return false;
    api_.check(result, "allocating shareable memory");
    handle_ = handle;
    int exported = -1;
    api_.check(api_.cuMemExportToShareableHandle(&exported, handle, by_descriptor, 0), "exporting memory");
    descriptor = Descriptor::copy_of(Descriptor(exported, "exporting memory").get());
    return true;
  }

  void import(Descriptor file) {
    CUmemGenericAllocationHandle handle = 0;
    api_.check(api_.cuMemImportFromShareableHandle(&handle, pointer_to(file.get()), by_descriptor),
               "importing the file descriptor as GPU memory");
    handle_ = handle;
    descriptor = std::move(file);
    CUmemAllocationProp found{};
    api_.check(api_.cuMemGetAllocationPropertiesFromHandle(&found, handle),
               "reading the memory's properties");
    if (found.location.type != CU_MEM_LOCATION_TYPE_DEVICE || found.location.id != gpu_.device)
      throw WrongDevice("the memory is on another device");
  }

  void map() {
    CUdeviceptr address = 0;
    api_.check(api_.cuMemAddressReserve(&address, range.size, 0, 0, 0), "reserving GPU addresses");
    range.begin = address;
    const CUresult result = api_.cuMemMap(address, range.size, 0, *handle_, 0);
    if (result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_NOT_SUPPORTED)
      throw WrongSize(
          fmt::format("the allocation does not have {} bytes, the size in whole pages", range.size));
    api_.check(result, "mapping GPU memory");
    mapped_ = true;
    const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    api_.check(api_.cuMemSetAccess(address, range.size, &access, 1), "making GPU memory accessible");
  }

private:
  const Gpu &gpu_;
  const Api &api_;
  const CUmemAllocationProp properties_;
  std::optional<CUmemGenericAllocationHandle> handle_;
  bool mapped_ = false;
};

} // namespace

std::unique_ptr<SharedMemory> create_shared_memory(const Gpu &gpu, std::size_t size) {
  const Current current(gpu);
  auto memory = std::make_unique<CudaSharedMemory>(gpu, size);
  if (!memory->create())
    return nullptr;
  memory->map();
  return memory;
}

std::unique_ptr<SharedMemory> import_shared_memory(const Gpu &gpu, Descriptor descriptor, std::size_t size) {
  const Current current(gpu);
  auto memory = std::make_unique<CudaSharedMemory>(gpu, size);
  memory->import(std::move(descriptor));
  memory->map();
  return memory;
}

} // namespace ferry::cuda
