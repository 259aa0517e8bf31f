// Without LTO every translation unit gets its own copy of the runtime's functions, but all must share one
// copy of its variables: `used` keeps them from being made internal. With LTO they should be, so that the
// unread ones disappear.
#define FERRY_OPAQUE_VARIABLE [[clang::loader_uninitialized, gnu::weak, gnu::used]] FERRY_SHARED
#ifdef FERRY_FOR_LTO
#define FERRY_VARIABLE [[clang::loader_uninitialized, gnu::weak]] FERRY_SHARED
#else
#define FERRY_VARIABLE FERRY_OPAQUE_VARIABLE
#endif
#include "runtime/device/variables.h"

#define FERRY_HOST_VISIBLE [[gnu::weak, gnu::used, gnu::visibility("protected")]]

extern "C" {
FERRY_HOST_VISIBLE
__attribute__((address_space(4))) ferry::contract::DeviceEnvironment __omp_rtl_device_environment{};
FERRY_HOST_VISIBLE int FERRY_DEVICE_RUNTIME_MARK = 1;
}
