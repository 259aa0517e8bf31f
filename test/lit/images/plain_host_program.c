// A program without OpenMP, such as an interpreter, loads and unloads Ferry along with an offload library.
// BUILD: %cc -DLIBRARY -shared -fPIC %s -o %t.so
// BUILD: cc %s -o %t -ldl
// RUN: %run %t.so 2>&1 | %check
#ifdef LIBRARY

#include <omp.h>

int sum_on_device(int count) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= count; ++i)
    sum += omp_is_initial_device() ? 0 : i;
  return sum;
}

#else

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  for (int round = 0; round < 3; ++round) {
    void *library = dlopen(argv[1], RTLD_NOW);
    printf("sum: %d\n", ((int (*)(int))dlsym(library, "sum_on_device"))(100));
    dlclose(library);
  }
  // CHECK-COUNT-3: sum: 5050
}

#endif
