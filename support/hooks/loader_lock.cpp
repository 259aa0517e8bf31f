// The loader has no call that takes its lock. But `dlsym` holds it while it runs the resolver of an indirect
// function, so the work is done from there.
#include "support/hooks/loader_lock.h"

#include "support/base/error.h"
#include "support/base/export.h"

#include <dlfcn.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <tuple>
#include <utility>

namespace ferry {
namespace {

struct Request {
  const std::function<void()> &work;
  std::exception_ptr failure;
};
thread_local Request *pending = nullptr;
thread_local bool is_working = false;

void do_pending_work() noexcept {
  Request *request = std::exchange(pending, nullptr);
  if (request == nullptr)
    return;
  const bool was_working = std::exchange(is_working, true);
  try {
    // Keeps threads apart even where the loader's lock could not be had.
    static auto &mutex = *new std::recursive_mutex;
    const std::lock_guard lock(mutex);
    request->work();
  } catch (...) {
    request->failure = std::current_exception();
  }
  is_working = was_working;
}

void warn_of_missed_lock() {
  static std::atomic_flag has_warned;
  if (has_warned.test_and_set())
    return;
  print_warning(
      "cannot take the loader's lock, as `dlsym` does not find Ferry's library" +
      note("a library that offloads in its constructor may hang, if another thread offloads meanwhile"));
}

} // namespace

/// The resolver runs only for its side effect. Nobody calls the function that it returns.
extern "C" auto ferry_resolve_under_loader_lock() noexcept -> void (*)() {
  do_pending_work();
  return do_pending_work;
}

FERRY_EXPORT void __ferry_loader_lock() __attribute__((ifunc("ferry_resolve_under_loader_lock")));

bool is_setting_up() { return is_working; }

void with_loader_lock(const std::function<void()> &work) {
  Request request{work, nullptr};
  pending = &request;
  std::ignore = dlsym(RTLD_DEFAULT, "__ferry_loader_lock");
  // A tool that replaces `dlsym` may not get as far as the resolver.
  if (pending != nullptr)
    warn_of_missed_lock();
  do_pending_work();
  if (request.failure)
    std::rethrow_exception(request.failure);
}

} // namespace ferry
