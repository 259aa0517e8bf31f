// On the simulator, the checker sees each access of a kernel, and names the line, the thread and the
// variable.
// REQUIRES: sim
// BUILD: %cxx --no-cpu-image -fopenmp-extensions %s -o %t
// BUILD: %cxx --no-cpu-image -fopenmp-extensions -O0 %s -o %t.O0
// DEFINE: %{checked} = env FERRY_CHECK=on %exits
// UNSUPPORTED: remote
// RUN: %{checked} 1 %run vector 2>&1 | %check --check-prefixes=VECTOR,ONE
// RUN: %{checked} 1 %run.O0 vector 2>&1 | %check --check-prefixes=VECTOR,ONE
// RUN: %{checked} 1 %run member 2>&1 | %check --check-prefixes=MEMBER,ONE
// RUN: %{checked} 1 %run past-end 2>&1 | %check --check-prefixes=PAST,ONE
// RUN: %{checked} 1 %run allocation 2>&1 | %check --check-prefixes=ALLOCATION,ONE
// RUN: %{checked} 1 %run global 2>&1 | %check --check-prefixes=GLOBAL,ONE
// RUN: %{checked} 1 %run unmapped 2>&1 | %check --check-prefixes=UNMAPPED,ONE
// RUN: %{checked} 1 %run freed 2>&1 | %check --check-prefixes=FREED,ONE
// RUN: %{checked} 1 %run heap 2>&1 | %check --check-prefixes=HEAP
// RUN: %{checked} 1 %run stack 2>&1 | %check --check-prefixes=STACK,ONE
// RUN: %{checked} 1 %run search 2>&1 | %check --check-prefixes=SEARCH,ONE
// RUN: %{checked} 0 %run correct 2>&1 | %check --check-prefixes=CORRECT
#include "ptx/ptx.h"

#include <ompx.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#pragma clang diagnostic ignored "-Wopenmp-mapping"

#pragma omp begin declare target
static volatile int table[10];
#pragma omp end declare target

static int result;

static void vector() {
  std::vector<double> v(1000, 1.0);
#pragma omp target map(to : v) map(result)
  // The access is in the library's header, and the message has the user's line.
  // VECTOR: ferry: error: {{.*}}accesses.cpp:[[@LINE+3]]: the kernel read host memory that is not mapped
  // VECTOR-NEXT: note: 8 bytes at 0x{{.*}}, by thread {{[0-9]+}} of team 0, in the target region at {{.*}}accesses.cpp:[[@LINE-3]]
  // VECTOR-NEXT: note: the pointer at offset 0 of 'v' holds {{.*}}host address{{.*}}
  result = std::max_element(v.begin(), v.begin() + 2) != v.begin();
}

static void member() {
  struct {
    int count;
    double *values;
  } grid = {8, new double[8]};
#pragma omp target teams ompx_bare num_teams(3) thread_limit(8) map(grid)
  // MEMBER: ferry: error: {{.*}}accesses.cpp:[[@LINE+4]]: the kernel wrote host memory that is not mapped
  // MEMBER-NEXT: note: 8 bytes at 0x{{.*}}, by thread 5 of team 2, in {{.*}}
  // MEMBER-NEXT: note: the pointer at offset 8 of 'grid' holds a host address 40 bytes below that
  if (ompx_block_id(0) == 2 && ompx_thread_id(0) == 5)
    grid.values[5] = 1;
}

static void past_end() {
  char *text = new char[13]();
#pragma omp target parallel for map(to : text[0 : 13]) reduction(+ : result)
  // PAST: ferry: error: {{.*}}accesses.cpp:[[@LINE+4]]: the kernel read past the end of 'text[0:13]'
  // PAST-NEXT: note: 1 byte at {{.*}}
  // PAST-NEXT: note: 0 bytes after the end of 'text[0:13]' (13 bytes at {{.*}}), mapped at {{.*}}
  for (int i = 0; i <= 13; ++i)
    result += text[i];
}

// The pool would put the second allocation right after the first.
static void allocation() {
  int *first = (int *)omp_target_alloc(256, DEVICE), *second = (int *)omp_target_alloc(256, DEVICE);
#pragma omp target is_device_ptr(first)
  // ALLOCATION: ferry: error: {{.*}}accesses.cpp:[[@LINE+2]]: the kernel wrote past the end of an allocation
  // ALLOCATION: note: 4 bytes after the end of 256 bytes at {{.*}}, allocated by accesses.cpp.tmp+0x{{.*}}
  first[65] = 1;
  omp_target_free(first, DEVICE), omp_target_free(second, DEVICE);
}

static void global() {
  int index = 10;
#pragma omp target
  // GLOBAL: ferry: error: {{.*}}accesses.cpp:[[@LINE+1]]: the kernel wrote past the end of '{{.*}}table{{.*}}'
  table[index] = 1;
}

// The pool would give the freed block to the next mapping.
static void unmapped() {
  int gone[16] = {}, other[16] = {}, *kept = nullptr;
#pragma omp target data map(to : gone)
  kept = (int *)omp_get_mapped_ptr(gone, DEVICE);
#pragma omp target is_device_ptr(kept) map(to : other) map(result)
  // UNMAPPED: ferry: error: {{.*}}accesses.cpp:[[@LINE+2]]: the kernel read 'gone', which has been freed
  // UNMAPPED: note: it was 'gone' (64 bytes at {{.*}}), mapped at {{.*}}, and unmapped at {{.*}}accesses.cpp:[[@LINE-4]]
  result = kept[3] + other[3];
}

static void freed() {
  int *memory = (int *)omp_target_alloc(40, DEVICE);
  omp_target_free(memory, DEVICE);
#pragma omp target is_device_ptr(memory)
  // FREED: ferry: error: {{.*}}accesses.cpp:[[@LINE+1]]: the kernel wrote an allocation, which has been freed
  memory[9] = 1;
}

static void heap() {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(2)
  {
    char *block = (char *)hide((uintptr_t)malloc(20));
    // HEAP: ferry: error: {{.*}}accesses.cpp:[[@LINE+2]]: the kernel wrote past the end of a block from malloc
    if (ompx_thread_id(0) == 0)
      ((volatile char *)block)[20] = 1;
    free(block);
    // HEAP: ferry: error: {{.*}}accesses.cpp:[[@LINE+2]]: the kernel wrote memory of the device heap that is freed, or was never allocated
    if (ompx_thread_id(0) == 1)
      ((volatile char *)block)[0] = 1;
  }
  // HEAP: ferry: check: 2 errors, 0 warnings in {{.*}}
}

static void stack() {
  uintptr_t address = 0;
#pragma omp target teams ompx_bare num_teams(1) thread_limit(8) map(address, result)
  {
    uintptr_t local = 0;
    PTX("{.local .b32 cell; cvta.local.u64 %0, cell;}" : "=l"(local));
    if (ompx_thread_id(0) == 6)
      address = local;
    ompx_sync_block_acq_rel();
    // STACK: ferry: error: {{.*}}accesses.cpp:[[@LINE+4]]: the kernel read another thread's stack
    // STACK-NEXT: note: 4 bytes at 0x{{.*}}, by thread 2 of team 0, in {{.*}}
    // STACK-NEXT: note: it is thread 6's; {{.*}}
    if (ompx_thread_id(0) == 2)
      result = *(int *)address;
  }
}

// The zeros that the kernel gets in place of host memory must not keep it running for ever.
static void search() {
  const uintptr_t address = (uintptr_t)new char[1]{'x'};
#pragma omp target map(result)
  // SEARCH: ferry: error: {{.*}}accesses.cpp:[[@LINE+1]]: the kernel read host memory that is not mapped
  while (((volatile char *)address)[result] != 'x')
    ++result;
}

// An atomic on a char touches the word around it, and pinned memory is the host's but within reach.
static void correct() {
  struct alignas(4) {
    char before, count;
  } bytes = {};
  int *pinned = (int *)omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc);
#pragma omp target parallel for map(bytes.count) is_device_ptr(pinned)
  for (int i = 0; i < 100; ++i) {
#pragma omp atomic
    ++bytes.count;
    if (i == 0)
      *pinned = table[9] + 5;
  }
  // CORRECT: 100 5
  // CORRECT: ferry: check: 0 errors, 0 warnings in {{.*}}, with each access checked
  printf("%d %d\n", bytes.count, *pinned);
  omp_free(pinned, llvm_omp_target_host_mem_alloc);
}

int main(int argc, char **argv) {
  const std::map<std::string, void (*)()> cases{
      {"vector", vector}, {"member", member},     {"past-end", past_end}, {"allocation", allocation},
      {"global", global}, {"unmapped", unmapped}, {"freed", freed},       {"heap", heap},
      {"stack", stack},   {"search", search},     {"correct", correct}};
  cases.at(argv[argc - 1])();
  // ONE: ferry: check: 1 error, 0 warnings in {{.*}}
}
