// The entry points for the driver itself, its devices and their contexts.
#include "test/fake_cuda/machine.h"

#include <cstdio>
#include <cstdlib>

namespace fake_cuda {
namespace {

thread_local Device *current = nullptr;

Device &device_at(int ordinal) {
  require(ordinal >= 0 && static_cast<std::size_t>(ordinal) < machine().devices.size(),
          CUDA_ERROR_INVALID_DEVICE);
  return machine().devices[ordinal];
}

int attribute_of(const Device &device, CUdevice_attribute attribute) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return static_cast<int>(device.capability / 10);
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return static_cast<int>(device.capability % 10);
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return multiprocessors;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return threads_per_multiprocessor;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return has_feature("pageable", false);
  case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM: return has_feature("host_pointers", true);
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: return has_feature("concurrent_managed", true);
  default: throw Refusal{CUDA_ERROR_NOT_SUPPORTED};
  }
}

struct ErrorText {
  CUresult result;
  const char *name;
  const char *meaning;
};

#define ERROR_TEXT(result, meaning)                                                                          \
  ErrorText { result, #result, meaning }
constexpr std::array error_texts{
    ERROR_TEXT(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ERROR_TEXT(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR_TEXT(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    ERROR_TEXT(CUDA_ERROR_DEVICE_UNAVAILABLE, "device is busy or unavailable"),
    ERROR_TEXT(CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    ERROR_TEXT(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    ERROR_TEXT(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for the device"),
    ERROR_TEXT(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    ERROR_TEXT(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    ERROR_TEXT(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    ERROR_TEXT(CUDA_ERROR_UNKNOWN, "unknown error"),
};

CUresult look_up(CUresult result, const char *ErrorText::*field, const char **text) {
  *text = nullptr;
  for (const ErrorText &known : error_texts)
    if (known.result == result)
      *text = known.*field;
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void shut_down_at_exit() {
  const std::lock_guard lock(machine().mutex);
  machine().shut_down = true;
}

} // namespace

int has_feature(const char *name, bool is_usual) {
  const char *unusual = std::getenv("FAKE_CUDA_TOGGLE");
  return is_usual != (unusual != nullptr && std::strstr(unusual, name) != nullptr) ? 1 : 0;
}

int driver_version() {
  const char *chosen = std::getenv("FAKE_CUDA_VERSION");
  return chosen != nullptr ? std::atoi(chosen) : CUDA_VERSION;
}

Device &current_device() {
  require(current != nullptr, CUDA_ERROR_INVALID_CONTEXT);
  require(current->retains != 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  require(current->sticky == CUDA_SUCCESS, current->sticky);
  return *current;
}

} // namespace fake_cuda

using namespace fake_cuda;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style

CUresult cuGetErrorName(CUresult result, const char **name) {
  return look_up(result, &ErrorText::name, name);
}
CUresult cuGetErrorString(CUresult result, const char **meaning) {
  return look_up(result, &ErrorText::meaning, meaning);
}

CUresult cuInit(unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0);
    require(!machine().devices.empty(), CUDA_ERROR_NO_DEVICE);
    static const int registered = std::atexit(shut_down_at_exit);
    machine().initialized = registered == 0;
  });
}

CUresult cuDriverGetVersion(int *version) {
  return call(__func__, [&] { *version = driver_version(); });
}

CUresult cuDeviceGetCount(int *count) {
  return call(__func__, [&] { *count = static_cast<int>(machine().devices.size()); });
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return call(__func__, [&] { *device = device_at(ordinal).ordinal; });
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  return call(__func__, [&] {
    std::snprintf(name, size, has_feature("mig", false) != 0 ? "Stand-in %d MIG 1g.10gb" : "Stand-in %d",
                  device_at(device).ordinal);
  });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  return call(__func__, [&] { *value = attribute_of(device_at(device), attribute); });
}

CUresult cuDeviceTotalMem(std::size_t *bytes, CUdevice device) {
  return call(__func__, [&] {
    device_at(device);
    *bytes = device_memory;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return call(__func__, [&] {
    ++device_at(device).retains;
    *context = reinterpret_cast<CUcontext>(&device_at(device));
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return call(__func__, [&] {
    require(device_at(device).retains != 0, CUDA_ERROR_INVALID_CONTEXT);
    --device_at(device).retains;
  });
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  return call(__func__, [&] { *context = reinterpret_cast<CUcontext>(current); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return call(__func__, [&] { current = reinterpret_cast<Device *>(context); });
}

CUresult cuCtxGetLimit(std::size_t *value, CUlimit limit) {
  return call(__func__, [&] { *value = limit == CU_LIMIT_MALLOC_HEAP_SIZE ? 8 << 20 : 1024; });
}

CUresult cuCtxSetLimit(CUlimit /*limit*/, std::size_t value) {
  return call(__func__, [&] { require(value <= device_memory - current_device().allocated); });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
