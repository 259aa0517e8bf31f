// The switch between the stacks of simulated threads.
//
// A kernel with a reduction makes some twenty switches for each thread, so a switch must be cheap.
// Boost.Context's switch also swaps the floating-point modes, which never differ here, and makes the
// processor mispredict the returns that follow.
#pragma once

#include "support/base/range.h"

namespace ferry {

/// The point at which a suspended fiber resumes.
struct Fiber {
  Address stack = 0;
  Address frame = 0;
  Address instruction = 0;

  /// A fiber that will call `start`, which must not return. `stack_top` is a multiple of 16.
  static Fiber starting_at(void (*start)(Fiber *from, Fiber *self), Address stack_top) {
#if defined(__x86_64__)
    // A return address of 0 ends a debugger's walk.
    stack_top -= sizeof(Address);
    *pointer_to<Address>(stack_top) = 0;
#endif
    return {stack_top, 0, reinterpret_cast<Address>(start)};
  }
};

/// Returns when something switches back to `from`. The compiler saves whatever registers are in use.
[[gnu::always_inline]] inline void switch_fiber(Fiber *from, Fiber *to) {
#if defined(__x86_64__)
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
#elif defined(__aarch64__)
  register Fiber *first asm("x0") = from;
  register Fiber *second asm("x1") = to;
  // Where branch targets are enforced, a jump through x16 may reach a function's start, and `hint 36` (bti
  // j).
  asm volatile("mov x16, sp\n\t"
               "stp x16, x29, [x0]\n\t"
               "adr x16, 1f\n\t"
               "str x16, [x0, 16]\n\t"
               "ldp x16, x29, [x1]\n\t"
               "mov sp, x16\n\t"
               "mov x30, xzr\n\t"
               "ldr x16, [x1, 16]\n\t"
               "br x16\n"
               "1: hint 36"
               : "+r"(first), "+r"(second)
               :
               : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                 "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
                 "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12",
                 "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25",
                 "v26", "v27", "v28", "v29", "v30", "v31",
#ifdef __ARM_FEATURE_SVE
                 "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10", "p11", "p12", "p13",
                 "p14", "p15",
#endif
                 "cc", "memory");
#endif
}

} // namespace ferry
