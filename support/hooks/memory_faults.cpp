#include "support/hooks/memory_faults.h"

#include "support/processor/signal_context.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <ranges>
#include <utility>

namespace ferry {
namespace {

std::mutex installing;
std::array<std::atomic<FaultFilter>, 4> fault_filters; // written under `installing`
struct sigaction programs_action;                      // written under `installing`

void on_memory_fault(int signal, siginfo_t *info, void *context) {
  auto *own_context = static_cast<ucontext_t *>(context);
  const MemoryFault fault{address_of(info->si_addr), faulting_instruction(*own_context),
                          is_write_fault(*own_context)};
  const int saved_errno = errno;
  for (const FaultFilter filter : fault_filters | std::views::reverse)
    if (filter != nullptr && info->si_code > 0 && filter(fault))
      return void(errno = saved_errno);

  // The program's handler may pass the fault back to the handler that it replaced, which is this function.
  // The mark is in the fault's own context, since that handler may also jump away. Linux sets this link to
  // null for each signal, and never reads it.
  if (programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN ||
      std::exchange(own_context->uc_link, own_context) == own_context) {
    std::signal(signal, SIG_DFL);
    raise(signal);
    return;
  }
  if ((programs_action.sa_flags & SA_RESETHAND) != 0)
    std::signal(signal, SIG_DFL);
  if ((programs_action.sa_flags & SA_SIGINFO) != 0)
    programs_action.sa_sigaction(signal, info, context);
  else
    programs_action.sa_handler(signal);
}

} // namespace

void filter_memory_faults(FaultFilter filter) {
  const std::lock_guard lock(installing);
  const auto is_its_slot = [filter](FaultFilter listed) { return listed == filter || listed == nullptr; };
  fault_filters.at(std::ranges::find_if(fault_filters, is_its_slot) - fault_filters.begin()) = filter;
  struct sigaction before{};
  struct sigaction ours{};
  if (sigaction(SIGSEGV, nullptr, &before) != 0 || before.sa_sigaction == on_memory_fault)
    return;
  programs_action = before;
  ours.sa_sigaction = on_memory_fault;
  ours.sa_mask = before.sa_mask;
  ours.sa_flags = SA_SIGINFO | (before.sa_flags & (SA_ONSTACK | SA_NODEFER));
  sigaction(SIGSEGV, &ours, nullptr);
}

bool program_handles_memory_faults() {
  struct sigaction now{};
  sigaction(SIGSEGV, nullptr, &now);
  return (now.sa_sigaction == on_memory_fault ? programs_action : now).sa_handler != SIG_DFL;
}

} // namespace ferry
