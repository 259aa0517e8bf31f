#include "support/processor/signal_context.h"

#include <csignal>

namespace ferry {

#if defined(__x86_64__)

Address faulting_instruction(const ucontext_t &context) {
  return static_cast<Address>(context.uc_mcontext.gregs[REG_RIP]);
}

bool is_write_fault(const ucontext_t &context) {
  constexpr greg_t write_bit = 2;
  return (context.uc_mcontext.gregs[REG_ERR] & write_bit) != 0;
}

#elif defined(__aarch64__)

Address faulting_instruction(const ucontext_t &context) { return context.uc_mcontext.pc; }

// The registers are followed by a list of records, of which one has the exception's syndrome. An emulator may
// leave that out, and a write that was taken for a read would fault for ever.
bool is_write_fault(const ucontext_t &context) {
  constexpr std::uint64_t write_bit = 1U << 6U;
  for (Address place = address_of(context.uc_mcontext.__reserved);;) {
    const auto &head = *pointer_to<const _aarch64_ctx>(place);
    if (head.magic == 0)
      return true;
    if (head.magic == ESR_MAGIC)
      return (pointer_to<const esr_context>(place)->esr & write_bit) != 0;
    place += head.size;
  }
}

#endif

} // namespace ferry
