// The switch between the stacks of simulated threads.
//
// A kernel with a reduction makes some twenty switches for each thread, so a switch must be cheap.
// Boost.Context's switch also swaps the floating-point modes, which never differ here, and makes the
// processor mispredict the returns that follow.
#pragma once

#include "support/base/range.h"

namespace ferry::sim {

/// The point at which a suspended fiber resumes.
struct Fiber {
  Address stack = 0;
  Address frame = 0;
  Address instruction = 0;

  /// A fiber that will call `start`, which must not return. `stack_top` is a multiple of 16.
  static Fiber starting_at(void (*start)(Fiber *from, Fiber *self), Address stack_top) {
    // A return address of 0 ends a debugger's walk.
    *pointer_to<Address>(stack_top - sizeof(Address)) = 0;
    return {stack_top - sizeof(Address), 0, reinterpret_cast<Address>(start)};
  }
};

/// Returns when something switches back to `from`. The compiler saves whatever registers are in use.
[[gnu::always_inline]] inline void switch_fiber(Fiber *from, Fiber *to) {
  asm volatile("lea 1f(%%rip), %%rax\n\t"
               "mov %%rsp, (%0)\n\t"
               "mov %%rbp, 8(%0)\n\t"
               "mov %%rax, 16(%0)\n\t"
               "mov (%1), %%rsp\n\t"
               "mov 8(%1), %%rbp\n\t"
               "jmp *16(%1)\n"
               "1:"
               : "+D"(from), "+S"(to)
               :
               : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
                 "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
                 "xmm12", "xmm13", "xmm14", "xmm15",
#ifdef __AVX512F__
                 "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",
                 "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5",
                 "k6", "k7",
#endif
                 "cc", "memory");
}

} // namespace ferry::sim
