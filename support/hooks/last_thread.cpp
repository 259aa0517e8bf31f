// A process ends when its last thread does. Ferry's threads and the driver's never end, so once the main
// thread has called `pthread_exit`, another watches for the moment at which only those are left.
#include "support/base/error.h"
#include "support/os/files.h"
#include "support/os/thread_id.h"
#include "support/sync/threads.h"

#include <pthread.h>
#include <unistd.h>

#include <filesystem>

namespace ferry {
namespace {

/// A program's thread has the process's name unless it takes another. A worker of libomp's is idle once the
/// program's threads are gone.
bool is_helper_name(std::string_view name) {
  const bool is_drivers = name == "cuda-EvtHandlr\n" ||
                          (name.size() == 16 && name.starts_with("cuda") &&
                           name.find_first_not_of("0123456789abcdef\n", 4) == std::string_view::npos);
  return name.starts_with("ferry-") || name == "openmp_worker\n" || is_drivers;
}

/// A thread that ends during the search may have started another that the search has missed.
bool has_program_threads() try {
  const std::string process_name = read_file("/proc/self/comm");
  for (const auto &thread : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string name = read_file(thread.path() / "comm");
    if (thread.path().filename() != std::to_string(getpid()) &&
        (name == process_name || !is_helper_name(name)))
      return true;
  }
  return false;
} catch (const std::exception &) {
  return true;
}

void exit_after_last_thread() {
  for (unsigned empty_searches = 0; empty_searches < 2;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    empty_searches = has_program_threads() ? 0 : empty_searches + 1;
  }
  std::exit(EXIT_SUCCESS);
}

/// The destructor of the main thread's key runs at `pthread_exit`, and not at `exit`.
[[gnu::constructor]] void watch_main_thread() {
  pthread_key_t key = 0;
  if (thread_id() == getpid() && pthread_key_create(&key, [](void *) {
                                   start_thread("ferry-exit", exit_after_last_thread).detach();
                                 }) == 0)
    pthread_setspecific(key, &environ);
}

} // namespace
} // namespace ferry
