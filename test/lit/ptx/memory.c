// Atomics, state spaces, initial values with addresses, and arguments that are passed by value.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// BUILD: %cc --no-cpu-image -O0 %s -o %t.O0
// RUN: %run 2>&1 | %check --implicit-check-not=wrong
// RUN: %run.O0 2>&1 | %check --implicit-check-not=wrong
#include "ptx.h"

typedef struct {
  short values[7];
} Row;

#pragma omp begin declare target
static int table[3] = {10, 20, 30};
static int twice(int value) { return 2 * value; }
struct __attribute__((packed)) {
  char tag;
  int *last;
  int (*function)(int);
} unaligned = {1, &table[2], twice};

__attribute__((weak)) Row bumped(Row row, int index) { return ++row.values[index], row; }

// Puts x in shared memory, applies the instruction with the operands y and z, and gives what is left there.
#define AFTER(expected, width, instruction, x, y, z)                                                         \
  EXPECT(expected, width,                                                                                    \
         ".shared .b64 cell; st.shared.b64 [cell], a64;" instruction "; ld.shared.b" #width " d" #width      \
         ", [cell]",                                                                                         \
         x, y, z)

static void atomics(void) {
  AFTER(0, 32, "atom.shared.inc.u32 d32, [cell], b32", 7, 7, 0);
  AFTER(7, 32, "atom.shared.dec.u32 d32, [cell], b32", 0, 7, 0);
  AFTER(-3, 64, "red.shared.min.s64 [cell], b64", 2, -3, 0);
  AFTER(2, 32, "red.shared.min.u32 [cell], b32", 2, -3, 0);
  AFTER(9, 64, "atom.shared.cas.b64 d64, [cell], b64, c64", 4, 4, 9);
  AFTER(4, 16, "atom.shared.cas.b16 d16, [cell], b16, c16", 4, 5, 9);
  AFTER(6, 32, "atom.acq_rel.cta.shared.xor.b32 d32, [cell], b32", 5, 3, 0);
  AFTER(0x40400000, 32, "atom.shared.add.f32 d32, [cell], b32", 0x3f800000, 0x40000000, 0);
  EXPECT(5, 32, ".shared .b32 cell; st.shared.b32 [cell], a32; atom.shared.exch.b32 d32, [cell], b32", 5, 3,
         0);
}

static void spaces(void) {
  // The PTX ISA has no atomics on local memory, but this one works through a generic address, and clang emits
  // it.
  EXPECT(3, 32,
         ".local .b32 cell; st.local.b32 [cell], a32; cvta.local.u64 d64, cell; atom.cas.b32 d32, [d64], "
         "a32, b32; ld.local.b32 d32, [cell]",
         5, 3, 0);
  EXPECT(0xffffff80, 32, ".local .b32 cell; st.local.b32 [cell], a32; ld.local.s8 d32, [cell+1]", 0x8000, 0,
         0);
  EXPECT(0x0000000200000001, 64,
         ".shared .align 8 .b8 cell[8]; st.shared.v2.b32 [cell], {a32, b32}; ld.shared.b64 d64, [cell]", 1, 2,
         0);
  EXPECT(6, 32, ".shared .b32 cell; cvta.shared.u64 d64, cell; st.b32 [d64], a32; ld.shared.b32 d32, [cell]",
         6, 0, 0);
  EXPECT(1, 32, ".shared .b32 cell; cvta.shared.u64 d64, cell; isspacep.shared p, d64; selp.b32 d32, 1, 0, p",
         0, 0, 0);
  EXPECT(0, 32, ".local .b32 cell; cvta.local.u64 d64, cell; isspacep.global p, d64; selp.b32 d32, 1, 0, p",
         0, 0, 0);
  EXPECT(1, 32, "isspacep.global p, a64; selp.b32 d32, 1, 0, p", (uintptr_t)table, 0, 0);
}
#pragma omp end declare target

int main(void) {
#pragma omp target
  {
    atomics(), spaces();
    // CHECK: 60
    printf("%d\n", unaligned.function(*unaligned.last));
    Row row = {{0}};
    row.values[hide(5)] = 4;
    const Row copy = bumped(row, (int)hide(5));
    // CHECK-NEXT: 4 5
    printf("%d %d\n", row.values[5], copy.values[5]);
  }
}
