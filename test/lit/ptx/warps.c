// Shuffles, votes and named barriers, also in a partial warp and after threads have ended.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image -fopenmp-extensions %s -o %t
// RUN: %run 2>&1 | %check --implicit-check-not=wrong
// RUN: env FERRY_CPU_JITTER=5 %run 2>&1 | %check --implicit-check-not=wrong
#include "ptx.h"

#include <ompx.h>

#pragma omp begin declare target
static void shuffles(unsigned lane) {
  EXPECT(lane < 3 ? lane : lane - 3, 32, "shfl.sync.up.b32 d32, a32, 3, 0, -1", lane, 0, 0);
  EXPECT(lane % 8 < 6 ? lane + 2 : lane, 32, "shfl.sync.down.b32 d32, a32, 2, 0x181f, -1", lane, 0, 0);
  EXPECT(lane < 27, 32, "shfl.sync.down.b32 d32|p, a32, 5, 31, -1; selp.b32 d32, 1, 0, p", lane, 0, 0);
  EXPECT(lane ^ 9, 32, "shfl.sync.bfly.b32 d32, a32, 9, 31, -1", lane, 0, 0);
  EXPECT(lane / 4 * 4 + 1, 32, "shfl.sync.idx.b32 d32, a32, b32, 0x1c1f, -1", lane, 5, 0);
  // Each half of the warp has a shuffle of its own.
  EXPECT(lane | 15, 32, "shfl.sync.idx.b32 d32, a32, b32, 31, c32", lane, lane | 15,
         lane < 16 ? 0xffff : 0xffff0000);
}

static void votes(unsigned lane) {
  EXPECT(0x11111111, 32, "setp.eq.u32 p, a32, 0; vote.sync.ballot.b32 d32, p, -1", lane % 4, 0, 0);
  EXPECT(0, 32, "setp.ne.u32 p, a32, 7; vote.sync.all.pred q, p, -1; selp.b32 d32, 1, 0, q", lane, 0, 0);
  EXPECT(1, 32, "setp.ne.u32 p, a32, 7; vote.sync.any.pred q, !p, -1; selp.b32 d32, 1, 0, q", lane, 0, 0);
  EXPECT(1, 32, "setp.eq.u32 p, a32, 99; vote.sync.uni.pred q, p, -1; selp.b32 d32, 1, 0, q", lane, 0, 0);
  EXPECT(0xffU << lane / 8 * 8, 32, "match.any.sync.b64 d32, a64, -1", (uint64_t)(lane / 8) << 40, 0, 0);
  EXPECT(0xffffffff, 32, "match.all.sync.b32 d32, a32, -1", 3, 0, 0);
  EXPECT(496, 32, "redux.sync.add.u32 d32, a32, -1", lane, 0, 0);
  EXPECT(0xfffffffb, 32, "redux.sync.min.s32 d32, a32, -1", lane - 5, 0, 0);
  EXPECT((1U << lane) - 1, 32, "mov.b32 d32, %%lanemask_lt", 0, 0, 0);
}
#pragma omp end declare target

int main(void) {
#pragma omp target teams ompx_bare num_teams(3) thread_limit(64)
  shuffles(ompx_thread_id(0) % 32), votes(ompx_thread_id(0) % 32);

  // The third warp has 6 threads, and only its even ones stay.
#pragma omp target teams ompx_bare num_teams(2) thread_limit(70)
  {
    const int thread = ompx_thread_id(0);
    if (thread >= 64 && thread % 2 != 0)
      PTX("exit;");
    EXPECT(thread < 64 ? 0xffffffff : 0x15, 32, "setp.eq.u32 p, a32, 0; vote.sync.ballot.b32 d32, p, -1", 0,
           0, 0);
    EXPECT(35, 32, "setp.eq.u32 p, a32, 0; barrier.red.popc.u32 d32, 0, p", thread % 2, 0, 0);
    EXPECT(1, 32, "setp.eq.u32 p, a32, 68; barrier.red.or.pred q, 0, p; selp.b32 d32, 1, 0, q", thread, 0, 0);
    EXPECT(1, 32, "setp.ne.u32 p, a32, 69; barrier.red.and.pred q, 0, p; selp.b32 d32, 1, 0, q", thread, 0,
           0);
  }

  // The first warp hands values to the second through two named barriers, and the third takes no part.
  int slots[32], sums[32] = {0};
#pragma omp target teams ompx_bare num_teams(1) thread_limit(96) map(alloc : slots) map(sums)
  for (int round = 1, thread = ompx_thread_id(0); round <= 10 && thread < 64; ++round) {
    if (thread < 32) {
      slots[thread] = round * thread;
      PTX("barrier.arrive 1, 64; barrier.sync 2, 64;" :: : "memory");
    } else {
      PTX("barrier.sync 1, 64;" :: : "memory");
      sums[thread - 32] += slots[63 - thread];
      PTX("barrier.arrive 2, 64;" :: : "memory");
    }
  }
  // CHECK: 1705 0
  printf("%d %d\n", sums[0], sums[31]);
}
