// Where a GPU would hang, or where the simulator cannot do as a GPU does, it says so.
// REQUIRES: sim
// BUILD: %cc --no-cpu-image -fopenmp-extensions %s -o %t
// BUILD: %cc-cpu-only -fopenmp-extensions %s -o %t.cpu-only
// RUN: %run nothing 2>&1 | %check
// RUN: %aborts instruction 2>&1 | %check --check-prefix=INSTRUCTION
// RUN: %aborts modifier 2>&1 | %check --check-prefix=MODIFIER
// RUN: %aborts barrier 2>&1 | %check --check-prefix=BARRIER
// RUN: %aborts shuffle 2>&1 | %check --check-prefix=SHUFFLE
// RUN: %aborts atomic 2>&1 | %check --check-prefix=ATOMIC
// RUN: %aborts free 2>&1 | %check --check-prefix=FREE
// RUN: %exits 139 %run host 2>&1 | %check --check-prefix=HOST
// RUN: %exits 134 %run.cpu-only nothing 2>&1 | %check --check-prefix=NO-PTX
#include "ptx/ptx.h"

#include <ompx.h>

int main(int argc, char **argv) {
  const char kind = argv[argc - 1][0];
  int *device = omp_target_alloc(sizeof(int), DEVICE);
  // HOST: ferry: error: refusals.c.tmp+0x{{.*}}: the host wrote device memory, at 0x{{.*}}
  if (kind == 'h')
    *(volatile int *)device = 1;

#pragma omp target teams ompx_bare num_teams(1) thread_limit(96)
  {
    const int thread = ompx_thread_id(0);
    // INSTRUCTION: ferry: error: {{.*}}refusals.c:[[@LINE+2]]: thread 0 of team 0 cannot go on: the simulator lacks the instruction 'fns.b32'
    if (kind == 'i')
      EXPECT(0, 32, "fns.b32 d32, a32, b32, c32", 1, 0, 1);
    // MODIFIER: ferry: error: {{.*}} the simulator lacks the instruction 'prmt.b32.f4e'
    if (kind == 'm')
      EXPECT(0, 32, "prmt.b32.f4e d32, a32, b32, c32", 1, 0, 1);

    // BARRIER: ferry: error: {{.*}} failed: the threads of team 0 wait at a barrier that can never complete
    // BARRIER-NEXT: note: threads 0-9, 11-63: waiting at barrier 0 for all threads, at {{.*}}refusals.c:[[@LINE+6]]
    // BARRIER-NEXT: note: thread 10: waiting at barrier 3 for 64 threads, at {{.*}}refusals.c:[[@LINE+3]]
    // BARRIER-NEXT: note: threads 64-95: ended
    if (kind == 'b' && thread == 10)
      PTX("barrier.sync 3, 64;");
    if (kind == 'b' && thread < 64)
      PTX("barrier.sync 0;");

    // SHUFFLE: ferry: error: {{.*}} can never complete
    // SHUFFLE-NEXT: note: threads 0-15: waiting for the lanes 0xffffffff of the warp, at {{.*}}refusals.c:[[@LINE+3]]
    // SHUFFLE-NEXT: note: threads 16-95: waiting at barrier 1 for all threads, at {{.*}}refusals.c:[[@LINE+4]]
    if (kind == 's' && thread < 16)
      PTX("bar.warp.sync -1;");
    if (kind == 's')
      PTX("barrier.sync 1;");

    // ATOMIC: ferry: error: {{.*}} thread 0 of team 0 wrote 4 bytes atomically on its stack, which a GPU may combine {{.*}}
    if (kind == 'a')
      EXPECT(0, 32, ".local .b32 cell; cvta.local.u64 d64, cell; atom.add.u32 d32, [d64], 1", 0, 0, 0);

    if (kind == 'f' && thread == 5) {
      const uintptr_t block = (uintptr_t)malloc(8);
      free((void *)hide(block));
      // FREE: ferry: error: {{.*}}refusals.c:[[@LINE+1]]: thread 5 of team 0 freed 0x{{.*}}, which malloc did not give or which is free already
      free((void *)hide(block));
    }
  }
  // CHECK: an instruction that is not reached does no harm
  printf("an instruction that is not reached does no harm\n");
  // NO-PTX: ferry: error: {{.*}}the program has no GPU image with PTX, which the simulator needs; build it again with Ferry's wrappers
}
