#include "support/sync/threads.h"

#include "support/base/no_copy.h"
#include "support/os/job.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace ferry {
namespace {

/// Empty on a machine with more cores than a cpu_set_t holds.
cpu_set_t main_thread_cores() noexcept {
  cpu_set_t cores;
  if (sched_getaffinity(getpid(), sizeof cores, &cores) != 0)
    CPU_ZERO(&cores);
  return cores;
}

const cpu_set_t cores_at_load = main_thread_cores();

cpu_set_t process_cores() {
  // With these set, the host OpenMP library narrows the main thread to one place of the process's many.
  for (const char *binding : {"OMP_PROC_BIND", "OMP_PLACES", "KMP_AFFINITY", "GOMP_CPU_AFFINITY"})
    if (std::getenv(binding) != nullptr)
      return cores_at_load;
  return main_thread_cores();
}

/// A new thread inherits its creator's mask. Blocking signals while it is created leaves no moment at which
/// it could take one of the program's.
class SignalsBlocked {
public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF})
      sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  FERRY_NO_COPY(SignalsBlocked);
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_{};
};

} // namespace

std::size_t usable_cores() {
  const cpu_set_t cores = process_cores();
  const int count = CPU_COUNT(&cores);
  return count > 0 ? static_cast<std::size_t>(count) : std::max(1U, std::thread::hardware_concurrency());
}

// The parent process is the launcher, whose cores are taken to be all the node's. A rank's share is an equal
// part of those, but no more than the cores that the rank is bound to.
std::size_t own_share_of_cores() {
  const std::size_t own = usable_cores();
  cpu_set_t launcher_cores;
  if (sched_getaffinity(getppid(), sizeof launcher_cores, &launcher_cores) != 0)
    CPU_ZERO(&launcher_cores);
  const std::size_t node = std::max<std::size_t>(CPU_COUNT(&launcher_cores), own);
  return std::clamp<std::size_t>(node / job_place().local_ranks, 1, own);
}

std::thread start_thread(const char *name, std::function<void()> body) {
  const SignalsBlocked blocked;
  std::thread thread(std::move(body));
  const cpu_set_t cores = process_cores();
  if (CPU_COUNT(&cores) > 0)
    pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
  pthread_setname_np(thread.native_handle(), name);
  return thread;
}

} // namespace ferry
