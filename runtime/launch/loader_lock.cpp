// The loader has no call that takes its lock. But `dlsym` holds it while it runs the resolver of an indirect
// function, so the work is done from there.
#include "runtime/launch/loader_lock.h"

#include "support/error.h"
#include "support/export.h"

#include <dlfcn.h>

#include <exception>
#include <utility>

namespace ferry {
namespace {

struct Request {
  const std::function<void()> &work;
  std::exception_ptr failure;
};
thread_local Request *pending = nullptr;

void do_nothing() {}

} // namespace

extern "C" auto ferry_resolve_under_loader_lock() noexcept -> void (*)() {
  if (Request *request = std::exchange(pending, nullptr)) {
    try {
      request->work();
    } catch (...) {
      request->failure = std::current_exception();
    }
  }
  return do_nothing;
}

FERRY_EXPORT void __ferry_loader_lock() __attribute__((ifunc("ferry_resolve_under_loader_lock")));

void with_loader_lock(const std::function<void()> &work) {
  Request request{work, nullptr};
  pending = &request;
  dlsym(RTLD_DEFAULT, "__ferry_loader_lock");
  if (std::exchange(pending, nullptr) != nullptr)
    fail("the dynamic loader does not find Ferry's own library");
  if (request.failure) std::rethrow_exception(request.failure);
}

} // namespace ferry
