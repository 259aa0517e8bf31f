// Offload code for test_programs.py, which names the scenario to run and judges what it reports.
// The stand-in moves data but does not execute these kernels.
#include "probe.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern "C" {
const char *omp_get_uid_from_device(int device);
int omp_get_device_from_uid(const char *uid);
void *llvm_omp_target_lock_mem(void *pointer, size_t size, int device);
}

namespace {

constexpr int count = 1 << 20;
double array[count];

/// Reports the last of a few runs.
template <class Body> void report_warm(const char *name, Body body) {
  body();
  body();
  probe::start();
  body();
  probe::report(name);
}

unsigned long word(const void *pointer) { return reinterpret_cast<unsigned long>(pointer); }

void increment() {
  int value = 1;
#pragma omp target map(tofrom : value)
  ++value;
  probe::report_value("value", value);
}

void first_use() {
  probe::report_value("loaded_before_main", probe::driver_is_loaded());
  probe::start();
  probe::report_value("devices", omp_get_num_devices());
  probe::report("counting");
  probe::start();
#pragma omp target device(1)
  array[0] = 1;
  probe::report("using");
}

void geometry() {
#pragma omp target enter data map(to : array)
  probe::report_value("array", word(omp_get_mapped_ptr(array, 0)));
  double *section = array + 10;
  const volatile int seed = 77;
  int scalar = seed;
  probe::start();
#pragma omp target teams distribute parallel for num_teams(7) thread_limit(96) ompx_dyn_cgroup_mem(60000)
  for (int i = 0; i < 1000; ++i)
    section[i] = scalar + omp_get_team_num();
#pragma omp target
  array[0] = 1;
#pragma omp target teams ompx_bare num_teams(5) thread_limit(33)
  array[0] = 1;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i)
    array[i] = 0;
  probe::report("launches");
}

void sixteen_scalars() {
  int a = 1;
  int b = 2;
  int c = 3;
  int d = 4;
  int e = 5;
  int f = 6;
  int g = 7;
  int h = 8;
  double i = 9;
  double j = 10;
  double k = 11;
  double l = 12;
  char m = 13;
  char n = 14;
  char o = 15;
  char p = 16;
#pragma omp target map(tofrom : a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  a = b = c = d = e = f = g = h = i = j = k = l = m = n = o = p;
  if (a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p != 136)
    abort();
}

void warm_constructs() {
  report_warm("scalars", sixteen_scalars);
  report_warm("large_map", [] {
#pragma omp target map(tofrom : array)
    array[0] = 1;
  });
  report_warm("sum_by_hand", [] {
    double sum = 0;
#pragma omp target teams distribute parallel for map(tofrom : sum)
    for (int i = 0; i < 1000; ++i) {
#pragma omp atomic
      sum += i;
    }
  });
  report_warm("reduction", [] {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 1000; ++i)
      sum += i;
  });
#pragma omp target enter data map(to : array)
  report_warm("resident", [] {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; ++i)
      array[i] = i;
  });
}

void strided_update() {
  static double grid[200][200];
#pragma omp target enter data map(to : grid)
  memset(grid, 1, sizeof grid);
  report_warm("strided", [] {
#pragma omp target update to(grid[0 : 100 : 2][0 : 100 : 2])
  });
#pragma omp target exit data map(from : grid)
  int wrong = 0;
  for (int row = 0; row < 200; ++row)
    for (int column = 0; column < 200; ++column)
      wrong += (grid[row][column] != 0) != (row % 2 == 0 && column % 2 == 0);
  probe::report_value("wrong", wrong);
}

struct Element {
  int size;
  double *values;
};
#pragma omp declare mapper(Element element) map(element, element.values[0 : element.size])

void deep_copy() {
  constexpr int length = 10'000;
  static Element elements[length];
  for (int i = 0; i < length; ++i) {
    elements[i] = {4, &array[8 * i]};
    array[8 * i] = i;
  }
  report_warm("mapper", [] {
#pragma omp target map(tofrom : elements[0 : length])
    elements[0].values[0] = 1;
  });
  int wrong = 0;
  for (int i = 0; i < length; ++i)
    wrong += elements[i].values != &array[8 * i] || array[8 * i] != i;
  probe::report_value("wrong", wrong);
}

void large_copies() {
  constexpr size_t size = size_t{300} << 20U;
  constexpr size_t threads = 12;
  constexpr size_t part = size / threads;
  char *host = static_cast<char *>(calloc(size, 1));
  probe::start();
#pragma omp target enter data map(to : host[0 : size])
#pragma omp parallel for num_threads(threads)
  for (size_t at = 0; at < size; at += part) {
#pragma omp target update to(host[at : part])
  }
  probe::report("copies");
}

void foreign_context() {
  const void *context = probe::use_cuda_device(1);
  sixteen_scalars();
  omp_target_free(omp_target_alloc(100, 0), 0);
  probe::report_value("context_kept", probe::current_context() == context);
}

void current_context() {
  const void *contexts[3];
  int value = 0;
#pragma omp target enter data map(to : value) device(1)
  contexts[0] = probe::current_context();
#pragma omp target enter data map(to : value) device(0)
  contexts[1] = probe::current_context();
#pragma omp target update to(value) device(1) nowait
#pragma omp taskwait
  contexts[2] = probe::current_context();
  const void *first = probe::use_cuda_device(0);
  const void *second = probe::use_cuda_device(1);
  const auto ordinal = [&](const void *context) { return context == first ? 0 : context == second ? 1 : 2; };
  probe::report_value("after_blocking", ordinal(contexts[0]));
  probe::report_value("after_switch", ordinal(contexts[1]));
  probe::report_value("after_nowait", ordinal(contexts[2]));
}

void uids() {
  omp_get_num_devices();
  probe::start();
  const char *uid = omp_get_uid_from_device(1);
  printf("{\"uid\": \"%s\"}\n", uid);
  probe::report_value("by_uid", omp_get_device_from_uid(uid));
  probe::report_value("by_position", omp_get_device_from_uid("sm_90:1"));
  probe::report("naming");
}

void locked_memory() {
  probe::report_value("same_address", llvm_omp_target_lock_mem(array, sizeof array, 0) == array);
  probe::report_value("accessible", omp_target_is_accessible(array, sizeof array, 0));
}

void peer_copies() {
  void *from = omp_target_alloc(64, 0);
  void *to = omp_target_alloc(64, 1);
  probe::start();
  for (int round = 0; round < 3; ++round)
    omp_target_memcpy(to, from, 64, 0, 0, 1, 0);
  probe::report("copies");
}

void kernel_fault() {
  for (int round = 0; round < 2; ++round) {
#pragma omp target
    {
    }
    if (round == 0)
      probe::break_last_kernel();
  }
}

constexpr int steps = 200;

void queued_chain() {
  static char is_queued;
  const auto step = [] {
#pragma omp target nowait depend(inout : array[0])
    array[0] += 1;
  };
#pragma omp target enter data map(to : array)
  step();
#pragma omp taskwait
  probe::hold_last_kernel();
  probe::start();
  // All of the chain is known before its first task is ready.
  omp_event_handle_t known;
#pragma omp task detach(known) depend(out : array[0])
  ;
  for (int done = 0; done < steps; ++done)
    step();
#pragma omp target enter data map(alloc : is_queued) nowait depend(inout : array[0])
  omp_fulfill_event(known);
  while (omp_target_is_present(&is_queued, 0) == 0)
    continue;
  probe::report("chain");
  probe::release_kernels();
#pragma omp taskwait
}

/// The clock keeps the compiler from moving the waits.
void blocking_steps(int number) {
  for (int done = 0; done < number; ++done) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; ++i)
      array[i] += done;
    omp_get_wtime();
  }
}

/// Hangs unless each step returns while its kernel runs.
void running_ahead() {
#pragma omp target enter data map(to : array)
  // A kernel that follows no stored pointer cannot reach this.
  omp_target_free(omp_target_alloc(8, 0), 0);
  blocking_steps(1);
#pragma omp target update from(array[0])
  probe::hold_last_kernel();
  probe::start();
  blocking_steps(steps);
  probe::report("steps");
  probe::release_kernels();
}

void launch_bound() {
#pragma omp target enter data map(to : array)
  blocking_steps(100 * steps);
}

/// Is built before the driver starts, and so destroyed after the exit handler that the driver registers.
struct Result {
  int *value = nullptr;
  ~Result() {
    if (value == nullptr)
      return;
    int *mapped = value;
#pragma omp target exit data map(from : mapped[0 : 1])
    probe::report_value("value", *value);
  }
} result;

void copy_back_at_exit() {
  static int value = 42;
#pragma omp target enter data map(to : value)
  value = 0;
  result.value = &value;
}

struct Scenario {
  const char *name;
  void (*run)();
};

#define SCENARIO(name) {#name, name}
constexpr Scenario scenarios[] = {
    SCENARIO(increment),      SCENARIO(first_use),    SCENARIO(geometry),          SCENARIO(warm_constructs),
    SCENARIO(strided_update), SCENARIO(deep_copy),    SCENARIO(large_copies),      SCENARIO(foreign_context),
    SCENARIO(peer_copies),    SCENARIO(kernel_fault), SCENARIO(copy_back_at_exit), SCENARIO(queued_chain),
    SCENARIO(running_ahead),  SCENARIO(launch_bound), SCENARIO(current_context),   SCENARIO(uids),
    SCENARIO(locked_memory),
};

} // namespace

int main(int argc, char **argv) {
  for (const Scenario &scenario : scenarios)
    if (argc == 2 && strcmp(argv[1], scenario.name) == 0) {
      scenario.run();
      return EXIT_SUCCESS;
    }
  return EXIT_FAILURE;
}
