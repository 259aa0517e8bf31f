// Under FERRY_RUN_AHEAD the host sees what it would see without, and a fault names its own kernel.
// UNSUPPORTED: remote, sanitizer
// RUN: env FERRY_RUN_AHEAD=on FERRY_CPU_JITTER=1 %run 2>&1 | %check
// RUN: env FERRY_RUN_AHEAD=on %exits %if gpu %{134%} %else %{139%} %run fault 2>&1 | %check --check-prefix=FAULT
// RUN: env FERRY_RUN_AHEAD=on %exits %if gpu %{134%} %else %{139%} %run fault at-exit 2>&1 | %check --check-prefix=FAULT
// RUN: %exits %if gpu %{134%} %else %{139%} %run nowait 2>&1 | %check --check-prefix=NOWAIT
#include "gate.h"

enum { N = 256 };
static int values[N];

static void add(int amount) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i)
    values[i] += amount;
}

static void add_slowly(int *to) {
#pragma omp target
  for (volatile int turn = 0; turn < 20000; ++turn)
    *to += turn == 19999;
}

static void mapped_data(void) {
  int step[2] = {0};
  for (int round = 1; round <= 300; ++round) {
    add(1);
    // The upload has read its source when the construct returns.
    step[0] = round;
#pragma omp target map(to : step)
    values[0] += step[0]++;
    step[0] = -1;
    EXPECT(is_present(step), 0);
  }
#pragma omp target update from(values)
  EXPECT(values[0], 300 + 300 * 301 / 2);
  add_slowly(&values[1]);
#pragma omp target update from(values) nowait
#pragma omp taskwait
  EXPECT(values[1], 301);
#pragma omp parallel num_threads(3)
  {
    add_slowly(&values[2]);
#pragma omp barrier
#pragma omp single
    {
#pragma omp target update from(values)
    }
  }
  EXPECT(values[2], 303);
}

static void addresses_that_the_program_has(void) {
  int *pinned = pinned_ints(1 << 14);
  add_slowly(&values[3]);
#pragma omp target is_device_ptr(pinned)
  pinned[0] = values[3];
  EXPECT(pinned[0], 301);

  struct {
    int *pointer;
  } holder = {pinned};
  add_slowly(&values[3]);
#pragma omp target map(to : holder)
  *holder.pointer = values[3];
  EXPECT(pinned[0], 302);

  add_slowly(&values[3]);
#pragma omp target enter data map(to : pinned[0 : 1 << 14])
  pinned[0] = 0;
  EXPECT(device_value(pinned), 302);

  add_slowly(&values[3]);
  EXPECT(device_value(&values[3]), 304);
}

static void fault(int waits) {
  struct {
    uintptr_t address;
  } wild = {8};
  for (int round = 0; round < 5; ++round)
    add(1);
  // FAULT: ferry: error: {{.*}}run_ahead.c:[[@LINE+2]]: target region: the kernel at line [[@LINE+2]] of fault failed: {{.*}}
  // FAULT-NOT: {{.*}}was running{{.*}}
#pragma omp target map(to : wild)
  *(int *)wild.address = 1;
  for (int round = 0; round < 5; ++round)
    add(1);
#pragma omp target update from(values) if (waits)
}

static void fault_in_a_chain(void) {
  int *gate = pinned_ints(1), *wild = (int *)8;
#pragma omp target is_device_ptr(gate) nowait depend(inout : values[0])
  PASS_GATE(gate);
  // NOWAIT: ferry: error: {{.*}}run_ahead.c:[[@LINE+2]]: target region: the kernel at line [[@LINE+2]] of fault_in_a_chain failed: {{.*}}
  // NOWAIT-NOT: {{.*}}was running{{.*}}
#pragma omp target is_device_ptr(wild) nowait depend(inout : values[0])
  *wild = 1;
#pragma omp target nowait depend(inout : values[0])
  ++values[0];
  await_queued(values);
  open_gate(gate);
#pragma omp taskwait
}

int main(int argc, char **argv) {
#pragma omp target enter data map(to : values)
  if (argc > 1)
    return strcmp(argv[1], "fault") == 0 ? fault(argc == 2) : fault_in_a_chain(), 0;
  mapped_data();
  addresses_that_the_program_has();
  // CHECK: 0 failures
  printf("%d failures\n", failures);
}
