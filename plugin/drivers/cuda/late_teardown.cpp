#include "plugin/drivers/cuda/late_teardown.h"

#include "plugin/drivers/platforms.h"
#include "support/base/error.h"
#include "support/hooks/imports.h"
#include "support/settings/settings.h"

#include <cxxabi.h>

#include <atomic>
#include <new>

namespace ferry::cuda {
namespace {

struct Handler {
  void (*function)(void *);
  void *argument;
  Handler *earlier;
};

std::atomic<Handler *> latest{nullptr};

int hold_handler(void (*function)(void *), void *argument, void * /*library*/) {
  auto *handler = new (std::nothrow) Handler{function, argument, latest.load()};
  if (handler == nullptr)
    return -1;
  while (!latest.compare_exchange_weak(handler->earlier, handler)) {
  }
  return 0;
}

void run_held_handlers() {
  for (Handler *handler = latest.exchange(nullptr); handler != nullptr;) {
    const Handler held = *handler;
    delete handler;
    held.function(held.argument);
    handler = held.earlier;
  }
}

/// If the program itself links libcuda, that library may be finalised before Ferry, so its handlers run here.
void finalize(void *library) {
  run_held_handlers();
  abi::__cxa_finalize(library);
}

} // namespace

void postpone_teardown(void *libcuda) {
  if (settings().late_teardown &&
      redirect_import(libcuda, "__cxa_atexit", reinterpret_cast<void *>(hold_handler)) != nullptr)
    redirect_import(libcuda, "__cxa_finalize", reinterpret_cast<void *>(finalize));
}

void check_teardown_is_postponed() {
  if (!settings().late_teardown || latest != nullptr)
    return;
  print_warning("cannot postpone the shutdown of this NVIDIA driver" +
                note("static destructors and exit handlers may find that the GPU has gone") +
                help("FERRY_LATE_TEARDOWN=off accepts that, and ends this warning"));
}

} // namespace ferry::cuda

void ferry::end_cuda_driver() { cuda::run_held_handlers(); }
