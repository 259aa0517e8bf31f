#include "runtime/observers/profile/early_exits.h"

#include "support/hooks/imports.h"
#include "support/os/output_file.h"
#include "support/sync/threads.h"

#include <semaphore.h>

#include <array>
#include <atomic>
#include <csignal>

namespace ferry {
namespace {

// These three are set before the handlers are.
void (*save_now)() = nullptr;
pid_t saving_process = 0;
sem_t signalled;

std::atomic<int> pending_signal{0};

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  kill(getpid(), signal);
}

/// The interrupted thread may hold a lock that saving needs, so the handler returns and another thread saves.
/// A second signal ends the process at once.
void on_signal(int signal) {
  if (getpid() != saving_process || pending_signal.exchange(signal) != 0)
    return end_by(signal);
  sem_post(&signalled);
}

void exit_after_saving(int status) {
  if (getpid() == saving_process)
    save_now();
  _exit(status);
}

} // namespace

void save_before_early_exit(void (*save)()) {
  save_now = save;
  saving_process = getpid();
  // Forked children often end with `_exit`, so as not to run their parent's exit handlers.
  if (is_forked_child())
    redirect_others_imports(std::array{Import{"_exit", reinterpret_cast<void *>(exit_after_saving)},
                                       Import{"_Exit", reinterpret_cast<void *>(exit_after_saving)}});
  sem_init(&signalled, 0, 0);
  try {
    start_thread("ferry-signals", [] {
      while (sem_wait(&signalled) != 0) {
      }
      constexpr unsigned most_seconds = 10;
      alarm(most_seconds);
      save_now();
      end_if_signalled();
    }).detach();
  } catch (const std::system_error &) {
    return;
  }
  struct sigaction ours{};
  ours.sa_handler = on_signal;
  ours.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGINT, SIGHUP})
    if (struct sigaction before{}; sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
      sigaction(signal, &ours, nullptr);
}

void end_if_signalled() {
  if (const int signal = pending_signal)
    end_by(signal);
}

} // namespace ferry
