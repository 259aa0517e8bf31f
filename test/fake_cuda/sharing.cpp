// The entry points for what devices and processes share. Shareable memory is refused, as on a GPU without it.
#include "test/fake_cuda/machine.h"

#include <atomic>

using namespace fake_cuda;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
  return call(__func__, [&] { *uuid = {{static_cast<char>(device)}}; });
}

CUresult cuDeviceCanAccessPeer(int *possible, CUdevice device, CUdevice peer) {
  return call(__func__, [&] { *possible = device != peer ? 1 : 0; });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return call(__func__,
              [&] { require(flags == 0 && reinterpret_cast<Device *>(peer) != &current_device()); });
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return call(__func__, [&] {
    require(flags == CU_STREAM_WAIT_VALUE_GEQ && find_allocation(address, sizeof value) != nullptr);
    queue_of(stream).tasks.emplace_back([=] {
      auto *word = static_cast<cuuint32_t *>(reach(address, sizeof value));
      return word == nullptr || static_cast<std::int32_t>(std::atomic_ref(*word).load() - value) >= 0;
    });
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#define REFUSED(name, ...)                                                                                   \
  CUresult name(__VA_ARGS__) { return CUDA_ERROR_NOT_SUPPORTED; }

using Handle = CUmemGenericAllocationHandle;
using Flags = unsigned long long;
REFUSED(cuMemGetAllocationGranularity, std::size_t *, const CUmemAllocationProp *,
        CUmemAllocationGranularity_flags)
REFUSED(cuMemCreate, Handle *, std::size_t, const CUmemAllocationProp *, Flags)
REFUSED(cuMemRelease, Handle)
REFUSED(cuMemExportToShareableHandle, void *, Handle, CUmemAllocationHandleType, Flags)
REFUSED(cuMemImportFromShareableHandle, Handle *, void *, CUmemAllocationHandleType)
REFUSED(cuMemGetAllocationPropertiesFromHandle, CUmemAllocationProp *, Handle)
REFUSED(cuMemAddressReserve, CUdeviceptr *, std::size_t, std::size_t, CUdeviceptr, Flags)
REFUSED(cuMemAddressFree, CUdeviceptr, std::size_t)
REFUSED(cuMemMap, CUdeviceptr, std::size_t, std::size_t, Handle, Flags)
REFUSED(cuMemUnmap, CUdeviceptr, std::size_t)
REFUSED(cuMemSetAccess, CUdeviceptr, std::size_t, const CUmemAccessDesc *, std::size_t)
