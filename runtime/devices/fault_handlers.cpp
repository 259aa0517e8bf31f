#include "runtime/devices/fault_handlers.h"

#include "plugin/drivers/platforms.h"
#include "runtime/constructs/explanation.h"
#include "runtime/devices/devices.h"
#include "support/elf/loaded_objects.h"
#include "support/hooks/memory_faults.h"
#include "support/processor/signal_context.h"

#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace ferry {
namespace {

/// Explaining allocates and takes locks, so it is only for a signal that is sure to end the process. The
/// alarm ends any deadlock.
bool begin_explanation() {
  if (program_handles_memory_faults())
    return false;
  alarm(10);
  return true;
}

void explain_kernel_crash(int signal, Address instruction, Address address) {
  if (!is_cpu_device_work(instruction))
    return;
  static std::atomic_flag explaining;
  if (explaining.test_and_set())
    sleep(2);
  const std::string cause = fmt::format("{} at address {:#x}", strsignal(signal), address);
  for (const auto &[number, target] : open_targets())
    if (const std::string message = explain_crash(*target, cause); !message.empty())
      print_error(message);
}

bool explain_kernel_access(const MemoryFault &fault) {
  if (begin_explanation())
    explain_kernel_crash(SIGSEGV, fault.instruction, fault.address);
  return false;
}

void on_other_fault(int signal, siginfo_t *info, void *context) noexcept {
  alarm(10);
  const Address instruction = faulting_instruction(*static_cast<ucontext_t *>(context));
  if (info->si_code > 0)
    explain_kernel_crash(signal, instruction, address_of(info->si_addr));
  std::signal(signal, SIG_DFL);
  raise(signal);
}

bool explain_host_access(const MemoryFault &fault) {
  if (!begin_explanation())
    return false;
  const auto targets = open_targets();
  if (!targets.empty() && targets.front().second->device.context().is_device_address(fault.address))
    print_error(fmt::format("{}: the host {} device memory, at {:#x}", describe_caller(fault.instruction + 1),
                            fault.writes ? "wrote" : "read", fault.address) +
                help("'ferry run --check' names the line and the variable"));
  return false;
}

/// Several copy threads may fault at once. The lock keeps the others from ending the process before the first
/// has printed its message.
bool explain_copy(const MemoryFault &fault) {
  if (!begin_explanation())
    return false;
  static SpinLock explaining;
  static bool is_explained = false; // guarded by explaining
  const std::lock_guard lock(explaining);
  for (const auto &[number, target] : open_targets())
    if (const std::string message = is_explained ? "" : explain_host_fault(*target, fault);
        !message.empty()) {
      std::fflush(stdout);
      print_error(message);
      is_explained = true;
    }
  return false;
}

} // namespace

void explain_failed_copies() {
  if (!program_handles_memory_faults())
    filter_memory_faults(explain_copy);
}

void explain_host_accesses() {
  if (!program_handles_memory_faults())
    filter_memory_faults(explain_host_access);
}

void explain_cpu_faults() {
  if (!program_handles_memory_faults())
    filter_memory_faults(explain_kernel_access);
  struct sigaction ours{};
  ours.sa_sigaction = on_other_fault;
  ours.sa_flags = SA_SIGINFO;
  for (const int signal : {SIGBUS, SIGFPE, SIGILL})
    if (struct sigaction before{}; sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
      sigaction(signal, &ours, nullptr);
}

} // namespace ferry
