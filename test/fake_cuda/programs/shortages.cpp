// Moves data in every way, for runs in which a driver call fails or a resource is short. The stand-in does
// not execute kernels, so what goes up must come back as it was.
#include "probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

namespace {

constexpr int side = 700;
constexpr int routine_failed = 3;
int grid[side][side];
int wrong;
bool refuses_threads;

void fill(int salt) {
  for (int i = 0; i < side * side; ++i)
    grid[i / side][i % side] = i + salt;
}

void count_wrong(int salt) {
  for (int i = 0; i < side * side; ++i)
    wrong += grid[i / side][i % side] != i + salt;
}

void *map_scalars(void *) {
  int a = 1;
  int b = 2;
#pragma omp target teams distribute parallel for map(a) reduction(+ : b)
  for (int i = 0; i < 10; ++i)
    b += a;
  wrong += a != 1 || b != 2;
  return nullptr;
}

void map_grid(bool deferred) {
  fill(1);
#pragma omp target enter data map(to : grid)
  fill(2);
#pragma omp target update from(grid[0 : side / 2 : 2][0 : side - 1])
  wrong += grid[2][5] != 2 * side + 6 || grid[3][5] != 3 * side + 7;
#pragma omp target update to(grid[0 : side / 2 : 2][0 : 3])
  if (deferred) {
#pragma omp target exit data map(from : grid) nowait
#pragma omp taskwait
  } else {
#pragma omp target exit data map(from : grid)
  }
  count_wrong(1);
}

void copy_by_routine() {
  const int host = omp_get_initial_device();
  fill(3);
  void *first = omp_target_alloc(sizeof grid, 0);
  void *second = first != nullptr ? omp_target_alloc(sizeof grid, 0) : nullptr;
  if (second == nullptr || omp_target_memcpy(first, grid, sizeof grid, 0, 0, 0, host) != 0 ||
      omp_target_memcpy(second, first, sizeof grid, 0, 0, 0, 0) != 0 ||
      omp_target_memcpy(memset(grid, 0, sizeof grid), second, sizeof grid, 0, 0, host, 0) != 0)
    exit(routine_failed);
  count_wrong(3);
  omp_target_free(first, 0);
  omp_target_free(second, 0);
}

void use_threads(const char *name, int count) {
  probe::start();
  for (pthread_t thread; count-- != 0; pthread_join(thread, nullptr))
    pthread_create(&thread, nullptr, map_scalars, nullptr);
  probe::report(name);
}

} // namespace

#ifndef __NVPTX__
extern "C" int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                              void *argument) noexcept {
  if (refuses_threads)
    return EAGAIN;
  return reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes,
                                                                                         body, argument);
}
#endif

int main(int argc, char ** /*argv*/) {
  if (argc > 1) {
    use_threads("early", 3);
    use_threads("late", 300);
    return 0;
  }
  refuses_threads = getenv("NO_THREADS") != nullptr;
  probe::start();
  map_scalars(nullptr);
  map_grid(!refuses_threads);
  copy_by_routine();
  probe::report("first");
  probe::report_value("wrong", wrong);
}
