#include "plugin/drivers/cuda/cuda_context.h"

#include "plugin/drivers/cuda/cuda_events.h"
#include "plugin/drivers/cuda/cuda_module.h"
#include "plugin/drivers/cuda/cuda_shared_memory.h"
#include "plugin/drivers/cuda/cuda_stream.h"
#include "support/base/error.h"
#include "support/settings/settings.h"

#include <set>

namespace ferry::cuda {
namespace {

/// Holds a reference to the primary context, whose flags it leaves as the program set them.
class PrimaryContext {
public:
  FERRY_NO_COPY(PrimaryContext);

  PrimaryContext(const Api &api, CUdevice device, const DeviceInfo &info)
      : gpu{api, device, nullptr, info.locks_managed_memory()} {
    api.check(api.cuDevicePrimaryCtxRetain(&gpu.context, device), "opening the GPU");
  }
  ~PrimaryContext() {
    CUcontext current = nullptr;
    if (gpu.api.cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == gpu.context)
      gpu.api.cuCtxSetCurrent(nullptr);
    if (context_left_current == gpu.context)
      context_left_current = nullptr;
    gpu.api.cuDevicePrimaryCtxRelease(gpu.device);
  }

  Gpu gpu;
};

class CudaContext final : public Context, Sharing {
public:
  CudaContext(const Api &api, CUdevice device, const DeviceInfo &info)
      : primary_(api, device, info), gpu_(primary_.gpu), api_(api),
        kernels_([this](Bytes image) { return load_module(gpu_, image); }, info) {
    const Current current(gpu_);
    if (const auto size = settings().stack_size)
      api_.check(api_.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, *size), "setting LIBOMPTARGET_STACK_SIZE");
    if (const auto size = settings().heap_size)
      api_.check(api_.cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, *size), "setting LIBOMPTARGET_HEAP_SIZE");
  }

  Address allocate(MemoryKind kind, std::size_t size) override {
    const Current current(gpu_);
    // No machine has this much, and the driver calls some such sizes invalid rather than too large.
    if (size >= std::size_t{1} << 47U)
      return 0;
    CUdeviceptr address = 0;
    void *host = nullptr;
    CUresult result = CUDA_SUCCESS;
    switch (kind) {
    case MemoryKind::device: result = api_.cuMemAlloc(&address, size); break;
    case MemoryKind::managed: result = api_.cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL); break;
    case MemoryKind::pinned:
      result = api_.cuMemHostAlloc(&host, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
      address = address_of(host);
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
      return 0;
    api_.check(result, "allocating memory");
    return address;
  }

  void release(MemoryKind kind, Address address) noexcept override {
    const Current current(gpu_);
    if (kind == MemoryKind::pinned)
      api_.cuMemFreeHost(pointer_to(address));
    else
      api_.cuMemFree(address);
  }

  std::size_t free_memory() override {
    const Current current(gpu_);
    std::size_t available = 0;
    std::size_t total = 0;
    api_.check(api_.cuMemGetInfo(&available, &total), "asking for the GPU's free memory");
    return available;
  }

  bool pin(Range range, bool is_writable) override {
    const Current current(gpu_);
    const unsigned flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                           (is_writable ? 0 : CU_MEMHOSTREGISTER_READ_ONLY);
    return api_.cuMemHostRegister(pointer_to(range.begin), range.size, flags) == CUDA_SUCCESS;
  }

  void unpin(Address address) noexcept override {
    const Current current(gpu_);
    api_.cuMemHostUnregister(pointer_to(address));
  }

  Address device_address(Address pinned) override {
    const Current current(gpu_);
    CUdeviceptr address = 0;
    api_.check(api_.cuMemHostGetDevicePointer(&address, pointer_to(pinned), 0),
               "finding pinned memory on the GPU");
    return address;
  }

  std::optional<MemoryInfo> describe(Address address) override {
    const Current current(gpu_);
    unsigned type = 0;
    unsigned managed = 0;
    int ordinal = 0;
    CUdeviceptr begin = 0;
    std::size_t size = 0;
    std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                          CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                          CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void *, attributes.size()> values{&type, &managed, &ordinal, &begin, &size};
    // For an address that it does not know, this call succeeds and leaves the type 0.
    const CUresult result =
        api_.cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), address);
    if (result == CUDA_ERROR_INVALID_VALUE)
      return std::nullopt;
    api_.check(result, "looking up an address");
    const Range range{begin, size};
    if (type == 0 || !range.contains(address))
      return std::nullopt;
    const MemoryKind kind = managed != 0                 ? MemoryKind::managed
                            : type == CU_MEMORYTYPE_HOST ? MemoryKind::pinned
                                                         : MemoryKind::device;
    return MemoryInfo{kind, range, ordinal};
  }

  Sharing *sharing() override { return this; }
  std::unique_ptr<SharedMemory> create_shared(std::size_t size) override {
    return create_shared_memory(gpu_, size);
  }
  std::unique_ptr<SharedMemory> import_shared(Descriptor descriptor, std::size_t size) override {
    return import_shared_memory(gpu_, std::move(descriptor), size);
  }

  // Without peer access the driver copies through the host, so a refusal costs only speed.
  void connect(Context &peer) override {
    const Gpu &other = static_cast<CudaContext &>(peer).gpu_;
    const std::lock_guard lock(peers_mutex_);
    int possible = 0;
    if (!peers_.insert(other.device).second ||
        api_.cuDeviceCanAccessPeer(&possible, gpu_.device, other.device) != CUDA_SUCCESS || possible == 0)
      return;
    const Current current(gpu_);
    api_.cuCtxEnablePeerAccess(other.context, 0);
  }

  Native native() override { return {gpu_.device, gpu_.context}; }

  void make_current() override {
    CUcontext current = nullptr;
    if (context_left_current == gpu_.context || api_.cuCtxGetCurrent(&current) != CUDA_SUCCESS)
      return;
    if (current != nullptr && current != context_left_current)
      context_left_current = nullptr;
    else
      api_.cuCtxSetCurrent(context_left_current = gpu_.context);
  }

  std::unique_ptr<Stream> create_stream() override { return make_stream(gpu_, kernels_); }
  std::unique_ptr<Event> create_event() override {
    return std::make_unique<CudaEvent>(gpu_, CU_EVENT_DISABLE_TIMING);
  }
  std::unique_ptr<Timer> create_timer() override { return std::make_unique<CudaTimer>(gpu_); }
  std::unique_ptr<Module> load(Bytes image) override { return load_module(gpu_, image); }

  unsigned resident_blocks(const Function &function, unsigned threads, std::size_t shared_bytes) override {
    const Current current(gpu_);
    int blocks = 0;
    api_.check(api_.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks,
                                                                static_cast<CUfunction>(function.handle),
                                                                static_cast<int>(threads), shared_bytes),
               "asking for a kernel's occupancy");
    return static_cast<unsigned>(std::max(blocks, 1));
  }

private:
  PrimaryContext primary_;
  const Gpu &gpu_;
  const Api &api_;
  CopyKernels kernels_;
  std::mutex peers_mutex_;
  /// The devices that `connect` has been called for.
  std::set<CUdevice> peers_; // guarded by peers_mutex_
};

} // namespace

std::unique_ptr<Context> open_context(const Api &api, CUdevice device, const DeviceInfo &info) {
  return std::make_unique<CudaContext>(api, device, info);
}

} // namespace ferry::cuda
