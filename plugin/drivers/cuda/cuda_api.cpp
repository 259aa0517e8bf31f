#include "plugin/drivers/cuda/cuda_api.h"

#include "plugin/drivers/common/memory_library.h"
#include "plugin/drivers/cuda/late_teardown.h"
#include "support/base/error.h"
#include "support/os/files.h"
#include "support/ptx/version.h"

#include <dlfcn.h>
#include <link.h>

namespace ferry::cuda {
namespace {

template <class Pointer> void resolve(void *library, const char *symbol, Pointer &function) {
  function = reinterpret_cast<Pointer>(dlsym(library, symbol));
  if (function == nullptr)
    fail("the NVIDIA driver is too old: libcuda.so.1 has no {}", symbol);
}

/// These errors stay with the context, and come back from whichever call is made next.
bool is_kernel_fault(CUresult result) {
  constexpr std::array faults{
      CUDA_ERROR_ILLEGAL_ADDRESS,       CUDA_ERROR_LAUNCH_TIMEOUT,      CUDA_ERROR_ASSERT,
      CUDA_ERROR_HARDWARE_STACK_ERROR,  CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_MISALIGNED_ADDRESS,
      CUDA_ERROR_INVALID_ADDRESS_SPACE, CUDA_ERROR_INVALID_PC,          CUDA_ERROR_LAUNCH_FAILED};
  return std::ranges::find(faults, result) != faults.end();
}

/// The driver refuses to work in the child of a process that has started it. A second copy of it does not
/// know.
void *load_driver() {
  static pid_t starter = getpid();
  static void *copy = nullptr;
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr)
    fail("there is no NVIDIA driver ({})", dlerror());
  if (std::exchange(starter, getpid()) != getpid()) {
    const link_map *object = nullptr;
    dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&object));
    copy = (new MemoryLibrary(anonymous_file("libcuda", read_file(object->l_name))))->handle();
  }
  return copy != nullptr ? copy : library;
}

} // namespace

Api::Api() {
  void *library = load_driver();
  resolve(library, "cuDriverGetVersion", cuDriverGetVersion);
  if (cuDriverGetVersion(&version) == CUDA_SUCCESS && version < oldest_cuda_driver)
    fail("the NVIDIA driver is too old: it is for CUDA {}, and Ferry needs driver 515, for CUDA {}",
         format_cuda_version(version), format_cuda_version(oldest_cuda_driver));
#define FERRY_QUOTE(symbol) #symbol
#define FERRY_RESOLVE(name) resolve(library, FERRY_QUOTE(name), name);
  FERRY_CUDA_FUNCTIONS(FERRY_RESOLVE)
#undef FERRY_RESOLVE
#undef FERRY_QUOTE
  postpone_teardown(library);
}

std::string Api::explain(CUresult result) const {
  const char *name = nullptr;
  const char *meaning = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &meaning) != CUDA_SUCCESS)
    return fmt::format("CUDA error {}", static_cast<int>(result));
  return fmt::format("{} ({})", meaning, name);
}

void Api::raise(CUresult result, const char *action) const {
  if (result == CUDA_ERROR_DEINITIALIZED)
    throw DriverGone("the CUDA driver has already shut down");
  if (is_kernel_fault(result))
    throw DeviceFault(explain(result));
  fail("{} failed: {}", action, explain(result));
}

} // namespace ferry::cuda
