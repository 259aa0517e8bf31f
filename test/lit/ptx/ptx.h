// Runs single PTX instructions. The tests of this folder take their values from the PTX ISA, and hold on a
// real GPU and on the simulator alike.
#pragma once

#include "support.h"

// The host compiles a region's body too, and has no such instructions.
#ifdef __NVPTX__
#define PTX(...) asm volatile(__VA_ARGS__)
#else
#define PTX(...) (void)0
#endif

#pragma omp begin declare target
static volatile uint64_t unknown_zero;
// Keeps the assembler from working a result out itself.
static inline uint64_t hide(uint64_t value) { return value + unknown_zero; }
#pragma omp end declare target

// In `code`, the inputs are a, b and c, and the result is d. Each is there with 16, 32 and 64 bits, as a16
// and so on, and p and q are predicates. Prints a line if the result's bits are not the expected ones.
#define EXPECT(expected, width, code, x, y, z)                                                               \
  do {                                                                                                       \
    uint64_t result = 0;                                                                                     \
    PTX("{.reg .b16 a16, b16, c16, d16; .reg .b32 a32, b32, c32, d32; .reg .b64 a64, b64, c64, d64;"         \
        ".reg .pred p, q; mov.b64 a64, %1; mov.b64 b64, %2; mov.b64 c64, %3;"                                \
        "cvt.u32.u64 a32, a64; cvt.u32.u64 b32, b64; cvt.u32.u64 c32, c64;"                                  \
        "cvt.u16.u64 a16, a64; cvt.u16.u64 b16, b64; cvt.u16.u64 c16, c64;" code "; cvt.u64.u" #width        \
        " %0, d" #width ";}" : "=l"(result) : "l"(hide(x)),                                                  \
        "l"(hide(y)), "l"(hide(z)));                                                                         \
    if (result != (uint64_t)(expected))                                                                      \
      printf("line %d: wrong: %lx\n", __LINE__, result);                                                     \
  } while (0)
