// Kernels reach every kind of host memory that no construct names, through pointers of any depth.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check --allow-empty
// RUN: env FERRY_MANAGED_LIMIT=0 %run 2>&1 | %check --allow-empty
// CHECK-NOT: line
#include "expect.h"

#include <unistd.h>

#include <malloc.h>
#include <pthread.h>

#pragma omp requires unified_shared_memory

namespace {

constexpr size_t large = 1 << 20;

struct Link {
  Link *next;
  int *value;
};

/// The kernel gets only the head of a list, whose last link has the address.
int add_one(int *value) {
  Link *head = new Link{new Link{new Link{nullptr, value}, nullptr}, nullptr};
  *value = 41;
#pragma omp target
  *head->next->next->value += 1;
  delete head->next->next, delete head->next, delete head;
  return *value;
}

int read(const int *value) {
  const int **holder = new const int *(value);
  int result = 0;
#pragma omp target map(from : result)
  result = **holder;
  delete holder;
  return result;
}

void check_block(void *block, size_t size) {
  EXPECT(add_one(static_cast<int *>(block)), 42);
  EXPECT(add_one(static_cast<int *>(block) + size / sizeof(int) - 1), 42);
  EXPECT(omp_target_is_accessible(block, size, DEVICE), 1);
  free(block);
}

void *earliest_small, *earliest_large;
void allocate_first() { earliest_small = malloc(8), earliest_large = malloc(large); }
[[gnu::section(".preinit_array"), gnu::used]] void (*const before_all_constructors)() = allocate_first;

int *const from_constructor = new int[large];
int initialized = 1, zeroed[large];
const int constant[2] = {5, 6};

void *use_own_stack(void * /*unused*/) {
  int local = 0;
  EXPECT(add_one(&local), 42);
  return nullptr;
}

int use_deep_stack(int depth) {
  int frame[100000];
  frame[0] = opaque(0);
  return depth == 0 ? add_one(frame) : use_deep_stack(depth - 1) + opaque(frame[0]);
}

} // namespace

int main(int /*count*/, char **arguments) {
  check_block(earliest_small, 8);
  check_block(earliest_large, large);
  const size_t sizes[] = {4, 5000, 200000, large, 5 * large + 4};
  for (const size_t size : sizes) {
    check_block(malloc(size), size);
    check_block(calloc(size, 1), size);
    check_block(realloc(malloc(16), size), size);
    check_block(memalign(4 * large, size), size);
  }
  check_block(strdup("from the C library"), 16);
  EXPECT(add_one(from_constructor + large - 1), 42);
  int *from_libomp = static_cast<int *>(omp_alloc(4 * large, omp_default_mem_alloc));
  EXPECT(add_one(from_libomp + large - 1), 42);
  omp_free(from_libomp, omp_default_mem_alloc);

  EXPECT(add_one(&initialized), 42);
  EXPECT(add_one(zeroed + large - 1), 42);
  EXPECT(read(constant + opaque(1)), 6);
  EXPECT(read(&opterr), 1);
  EXPECT(read(reinterpret_cast<const int *>(arguments + 1)), 0);

  use_own_stack(nullptr);
  EXPECT(use_deep_stack(10), 42);
  // Later threads get the addresses of earlier ones, with other pages.
  for (int round = 0; round < 3; ++round) {
    pthread_t thread;
    pthread_create(&thread, nullptr, use_own_stack, nullptr);
    pthread_join(thread, nullptr);
  }
#pragma omp parallel num_threads(3)
  {
    int local = 1;
    Link *link = new Link{nullptr, &local};
#pragma omp target nowait
    *link->value += 1;
#pragma omp taskwait
    EXPECT(local, 2);
    delete link;
  }

  long sum = 0;
  int count = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(count)
  for (int i = 0; i < 1000; ++i) {
    sum += i;
#pragma omp atomic
    ++count;
  }
  EXPECT(sum, 499500);
  EXPECT(count, 1000);
  return failures != 0;
}
