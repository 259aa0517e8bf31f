// Target tasks are queued behind predecessors that are still running, and host memory and the present table
// still change when OpenMP says.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
// RUN: env HOST_TOOL=1 %run 2>&1 | %check
// CHECK: 0 failures
#include "gate.h"

#include <omp-tools.h>

static int keep_tool(ompt_function_lookup_t lookup, int device, ompt_data_t *data) { return 1; }
static void end_tool(ompt_data_t *data) {}

// A tool that has no target callbacks must not move any wait to the host.
ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {keep_tool, end_tool, {0}};
  return getenv("HOST_TOOL") != NULL ? &tool : NULL;
}

static int key, other_key, values[64];

static int *block_key(void) {
  int *gate = pinned_ints(1);
#pragma omp target is_device_ptr(gate) nowait depend(out : key)
  PASS_GATE(gate);
  return gate;
}

static void chain_with_a_fork(void) {
  int left = 0, right = 0, total = 1;
#pragma omp target data map(left, right, total)
  {
    int *gate = block_key();
    for (int step = 0; step < 40; ++step) {
      // Each step's copy is its own, whatever the kernel before has done to the last one.
#pragma omp target map(total) map(to : values) nowait depend(inout : key)
      total = total * 3 % 1000 + values[0]++;
    }
#pragma omp target map(total, left) nowait depend(in : key)
    left = total + 1;
#pragma omp target map(total, right) nowait depend(in : key)
    right = total + 2;
#pragma omp target map(total, left, right) nowait depend(inout : key)
    total = left + right;
    await_queued(&key);
    open_gate(gate);
#pragma omp taskwait
  }
  EXPECT(total, 2 * 801 + 3);
}

static void upload_of_what_a_kernel_writes(void) {
  int *source = pinned_ints(8), *written = source, seen[2] = {0};
#pragma omp target data map(alloc : source[0 : 8]) map(from : seen)
  {
    int *gate = block_key();
#pragma omp target is_device_ptr(written) nowait depend(inout : key)
    written[0] = 5, written[2] = 7;
#pragma omp target update to(source[0 : 1]) nowait depend(inout : key)
    await_queued(&key);
#pragma omp target update to(source[2 : 2 : 2]) nowait depend(inout : key)
#pragma omp target nowait depend(inout : key)
    seen[0] = source[0], seen[1] = source[2];
    open_gate(gate);
#pragma omp taskwait
  }
  EXPECT(seen[0], 5);
  EXPECT(seen[1], 7);
}

static void downloads_wait_for_their_kernel(void) {
  int updated = 0, removed = 0, *pinned = pinned_ints(1 << 14);
#pragma omp target enter data map(to : updated, removed, pinned[0 : 1 << 14])
  int *gate = block_key();
#pragma omp target map(updated, removed) nowait depend(inout : key)
  updated = removed = pinned[9] = 4;
  await_queued(&key);
#pragma omp target update from(updated) nowait depend(in : key)
#pragma omp target update from(pinned[0 : 1 << 14]) nowait depend(in : key)
#pragma omp target exit data map(from : removed) nowait depend(in : key)
  EXPECT(updated + removed + pinned[9], 0);
  open_gate(gate);
#pragma omp taskwait
  EXPECT(updated + removed + pinned[9], 12);
  EXPECT(is_present(&removed), 0);
#pragma omp target exit data map(delete : updated, pinned[0 : 1 << 14])
}

// The first region is left with the last reference, so it downloads, and the second uploads again.
static void data_region_that_ends_first(void) {
  int value = 1, seen = 0, *gate;
#pragma omp target data map(value)
  {
    gate = block_key();
#pragma omp target map(value) nowait depend(inout : key)
    value = 2;
    await_queued(&key);
  }
#pragma omp target map(to : value) map(from : seen) nowait depend(inout : key)
  seen = value++;
  open_gate(gate);
#pragma omp taskwait
  EXPECT(value, 2);
  EXPECT(seen, 2);
}

static void readers_do_not_wait_for_each_other(void) {
  int *gate = pinned_ints(1);
#pragma omp target is_device_ptr(gate) nowait depend(in : key)
  PASS_GATE(gate);
#pragma omp task depend(in : key)
  open_gate(gate);
#pragma omp taskwait
}

// The first task's end is not put off until that of a successor which leaves one of its addresses alone.
static void host_task_beside_a_successor(void) {
  int *first = block_key(), *second = pinned_ints(1);
#pragma omp target nowait depend(inout : key, other_key)
  ;
#pragma omp target is_device_ptr(second) nowait depend(inout : key)
  PASS_GATE(second);
#pragma omp task depend(in : other_key)
  open_gate(second);
  open_gate(first);
#pragma omp taskwait
}

static void routines_join_the_order(void) {
  int *host = pinned_ints(2), *a = omp_target_alloc(4, DEVICE), *b = omp_target_alloc(4, DEVICE);
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : key)
  int *gate = block_key();
  omp_target_memcpy_async(a, host, 4, 0, 0, DEVICE, HOST, 1, &order);
  omp_target_memcpy_async(b, a, 4, 0, 0, DEVICE, DEVICE, 1, &order);
#pragma omp target is_device_ptr(b) nowait depend(depobj : order)
  ++*b;
  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(targetsync : interop) nowait depend(inout : key)
#pragma omp interop use(interop) nowait depend(inout : key)
  await_queued(&key);
  omp_target_memcpy_async(host, b, 4, 4, 0, HOST, DEVICE, 1, &order);
  host[0] = 41;
  open_gate(gate);
#pragma omp interop destroy(interop) depend(inout : key)
  EXPECT(host[1], 42);
#pragma omp depobj(order) destroy
}

static void freed_block_is_not_reused_too_early(void) {
  int *freed = omp_target_alloc(1024, DEVICE), *gate = block_key(), zero = 0;
#pragma omp target is_device_ptr(freed) nowait depend(inout : key)
  *freed = 9;
  omp_target_free(freed, DEVICE);
  int *next = omp_target_alloc(1024, DEVICE);
  upload(next, &zero, sizeof zero);
  open_gate(gate);
#pragma omp taskwait
  EXPECT(device_int(next), 0);
  omp_target_free(next, DEVICE);
}

/// The struct is `from`, but has nothing to download. The task's end must leave its next mapping alone.
static void struct_of_one_pointer(void) {
  int *gate = block_key(), cells[4] = {0};
  struct {
    int *pointer;
  } view = {cells};
#pragma omp target map(tofrom : view) map(to : view.pointer[0 : 4]) nowait depend(inout : key)
  ++view.pointer[0];
  await_queued(&key);
#pragma omp target enter data map(to : view)
  open_gate(gate);
#pragma omp taskwait
  EXPECT(is_present(&view), 1);
#pragma omp target exit data map(delete : view)
}

int main(void) {
  chain_with_a_fork();
  upload_of_what_a_kernel_writes();
  downloads_wait_for_their_kernel();
  data_region_that_ends_first();
  readers_do_not_wait_for_each_other();
  host_task_beside_a_successor();
  routines_join_the_order();
  freed_block_is_not_reused_too_early();
  struct_of_one_pointer();
  printf("%d failures\n", failures);
}
