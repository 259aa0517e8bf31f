// Prints how long a process takes from its first offload to that construct's end, in two parts: what the
// NVIDIA driver needs to start and open the GPU, and what the runtime then adds.
#include "timing.h"

#include <dlfcn.h>

namespace {

bool start_driver() {
  void *cuda = dlopen("libcuda.so.1", RTLD_NOW);
  if (cuda == nullptr)
    return false;
  const auto init = reinterpret_cast<int (*)(unsigned)>(dlsym(cuda, "cuInit"));
  const auto retain = reinterpret_cast<int (*)(void **, int)>(dlsym(cuda, "cuDevicePrimaryCtxRetain"));
  void *context = nullptr;
  return init(0) == 0 && retain(&context, 0) == 0;
}

template <class Step> void time_once(const char *name, Step step) {
  const auto start = std::chrono::steady_clock::now();
  const bool right = step();
  print_row(name, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count(),
            right);
}

} // namespace

int main() {
  time_once("driver_start", start_driver);
  time_once("first_construct", offloads);
}
