// Every call into libcuda goes through this table, which is filled when the library is loaded.
#pragma once

#include "plugin/drivers/driver.h"
#include "support/base/no_copy.h"

#include <cuda.h>

// CUDA 13 maps this name to a version that older drivers lack, and that differs only in its error reporting.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *, CUevent, CUevent); // NOLINT
// This name too is mapped to a newer version, which differs only in how it takes the destination.
#undef cuMemPrefetchAsync
extern "C" CUresult cuMemPrefetchAsync(CUdeviceptr, std::size_t, CUdevice, CUstream); // NOLINT

// Only this version tells the instances of a GPU with MIG apart, and CUDA 12 does not map the name to it.
#undef cuDeviceGetUuid
#define cuDeviceGetUuid cuDeviceGetUuid_v2 // NOLINT

// These two have newer versions with a larger structure.
#undef cuGraphAddKernelNode
extern "C" CUresult cuGraphAddKernelNode(CUgraphNode *, CUgraph, const CUgraphNode *, std::size_t, // NOLINT
                                         const CUDA_KERNEL_NODE_PARAMS_v1 *);
#undef cuGraphExecKernelNodeSetParams
extern "C" CUresult cuGraphExecKernelNodeSetParams(CUgraphExec, CUgraphNode,
                                                   const CUDA_KERNEL_NODE_PARAMS_v1 *); // NOLINT

// cuda.h defines many of these names as macros for a versioned symbol, such as cuMemAlloc_v2, so the
// members, their types and the names that are looked up all follow the header.
#define FERRY_CUDA_FUNCTIONS(X)                                                                              \
  X(cuInit)                                                                                                  \
  X(cuDriverGetVersion)                                                                                      \
  X(cuGetErrorName)                                                                                          \
  X(cuGetErrorString)                                                                                        \
  X(cuDeviceGetCount)                                                                                        \
  X(cuDeviceGet)                                                                                             \
  X(cuDeviceGetName)                                                                                         \
  X(cuDeviceGetAttribute)                                                                                    \
  X(cuDeviceGetUuid)                                                                                         \
  X(cuDeviceCanAccessPeer)                                                                                   \
  X(cuDeviceTotalMem)                                                                                        \
  X(cuDevicePrimaryCtxRetain)                                                                                \
  X(cuDevicePrimaryCtxRelease)                                                                               \
  X(cuCtxGetCurrent)                                                                                         \
  X(cuCtxSetCurrent)                                                                                         \
  X(cuCtxEnablePeerAccess)                                                                                   \
  X(cuCtxGetLimit)                                                                                           \
  X(cuCtxSetLimit)                                                                                           \
  X(cuMemAlloc)                                                                                              \
  X(cuMemAllocManaged)                                                                                       \
  X(cuMemFree)                                                                                               \
  X(cuMemHostAlloc)                                                                                          \
  X(cuMemFreeHost)                                                                                           \
  X(cuMemHostRegister)                                                                                       \
  X(cuMemHostGetDevicePointer)                                                                               \
  X(cuMemHostUnregister)                                                                                     \
  X(cuMemGetAllocationGranularity)                                                                           \
  X(cuMemCreate)                                                                                             \
  X(cuMemRelease)                                                                                            \
  X(cuMemExportToShareableHandle)                                                                            \
  X(cuMemImportFromShareableHandle)                                                                          \
  X(cuMemGetAllocationPropertiesFromHandle)                                                                  \
  X(cuMemAddressReserve)                                                                                     \
  X(cuMemAddressFree)                                                                                        \
  X(cuMemMap)                                                                                                \
  X(cuMemUnmap)                                                                                              \
  X(cuMemSetAccess)                                                                                          \
  X(cuMemGetInfo)                                                                                            \
  X(cuPointerGetAttributes)                                                                                  \
  X(cuMemcpyAsync)                                                                                           \
  X(cuMemcpyHtoDAsync)                                                                                       \
  X(cuMemcpyDtoHAsync)                                                                                       \
  X(cuMemsetD8Async)                                                                                         \
  X(cuMemPrefetchAsync)                                                                                      \
  X(cuStreamCreate)                                                                                          \
  X(cuStreamDestroy)                                                                                         \
  X(cuStreamSynchronize)                                                                                     \
  X(cuStreamWaitEvent)                                                                                       \
  X(cuStreamWriteValue32)                                                                                    \
  X(cuStreamWaitValue32)                                                                                     \
  X(cuEventCreate)                                                                                           \
  X(cuEventDestroy)                                                                                          \
  X(cuEventRecord)                                                                                           \
  X(cuEventQuery)                                                                                            \
  X(cuEventElapsedTime)                                                                                      \
  X(cuEventSynchronize)                                                                                      \
  X(cuLinkCreate)                                                                                            \
  X(cuLinkAddData)                                                                                           \
  X(cuLinkComplete)                                                                                          \
  X(cuLinkDestroy)                                                                                           \
  X(cuModuleLoadData)                                                                                        \
  X(cuModuleUnload)                                                                                          \
  X(cuModuleGetFunction)                                                                                     \
  X(cuModuleGetGlobal)                                                                                       \
  X(cuFuncGetAttribute)                                                                                      \
  X(cuFuncSetAttribute)                                                                                      \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                             \
  X(cuGraphCreate)                                                                                           \
  X(cuGraphAddKernelNode)                                                                                    \
  X(cuGraphInstantiateWithFlags)                                                                             \
  X(cuGraphExecKernelNodeSetParams)                                                                          \
  X(cuGraphLaunch)                                                                                           \
  X(cuGraphExecDestroy)                                                                                      \
  X(cuGraphDestroy)                                                                                          \
  X(cuLaunchKernel)

namespace ferry::cuda {

struct Api {
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FERRY_DECLARE(name) decltype(&::name) name = nullptr;
  FERRY_CUDA_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE

  /// The newest CUDA that the driver is for, as in `CUDA_VERSION`.
  int version = 0;

  /// Loads libcuda.so.1, for good. Throws if it is missing or too old.
  Api();

  /// Throws an Error that says `action` failed and why, unless `result` is success.
  void check(CUresult result, const char *action) const {
    if (result != CUDA_SUCCESS) [[unlikely]]
      raise(result, action);
  }
  [[noreturn]] void raise(CUresult result, const char *action) const;

  /// "invalid argument (CUDA_ERROR_INVALID_VALUE)"
  std::string explain(CUresult result) const;
};

/// One GPU's primary context, which the CUDA runtime and its libraries use too.
struct Gpu {
  const Api &api;
  CUdevice device;
  CUcontext context;
  /// See `DeviceInfo::locks_managed_memory`. If set, each wait must end in a call to the driver, which only
  /// then lets the host use managed memory again.
  bool locks_managed_memory = false;
};

/// The context that Ferry has left current in this thread. While that is still current, the program is taken
/// not to have chosen one.
constinit inline thread_local CUcontext context_left_current = nullptr;

/// Makes a GPU's context current for a scope, and then gives the thread back the one it had, if any.
class Current {
public:
  explicit Current(const Gpu &gpu) noexcept : api_(gpu.api) {
    // Failures are left to the call that follows, which reports them with its own action.
    if (api_.cuCtxGetCurrent(&before_) != CUDA_SUCCESS || before_ == gpu.context)
      return;
    api_.cuCtxSetCurrent(gpu.context);
    restore_ = before_ != nullptr;
    if (!restore_)
      context_left_current = gpu.context;
  }
  FERRY_NO_COPY(Current);
  ~Current() {
    if (restore_)
      api_.cuCtxSetCurrent(before_);
  }

private:
  const Api &api_;
  CUcontext before_ = nullptr;
  bool restore_ = false;
};

} // namespace ferry::cuda
