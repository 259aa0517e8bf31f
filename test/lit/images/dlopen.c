// Libraries come and go while the device is in use. One that is opened again starts from its initialisers.
// BUILD: %cc -DSTEP=1 -shared -fPIC %s -o %t.ones.so
// BUILD: %cc -DSTEP=100 -shared -fPIC %s -o %t.hundreds.so
// BUILD: %cc %s -o %t
// RUN: %run %t.ones.so %t.hundreds.so 2>&1 | %check
#include "support.h"

#ifdef STEP

#pragma omp begin declare target
static int total = 0;
#pragma omp end declare target

void advance(int *result) {
#pragma omp target map(result[0 : 1])
  *result = total += STEP;
}

#else

#include <dlfcn.h>

static int resident;

static int advance(void *library) {
  ((void (*)(int *))dlsym(library, "advance"))(&resident);
  return device_value(&resident);
}

int main(int argc, char **argv) {
#pragma omp target map(resident)
  resident = -1;
#pragma omp target enter data map(to : resident)
  for (int round = 0; round < 4; ++round) {
    // The order alternates, so that each library lands on addresses that the other had.
    void *libraries[2];
    for (int i = 0; i < 2; ++i)
      libraries[(i + round) % 2] = dlopen(argv[1 + (i + round) % 2], RTLD_NOW);
    int seen[4];
    seen[0] = advance(libraries[0]);
    seen[1] = advance(libraries[1]);
    seen[2] = advance(libraries[0]);
    dlclose(libraries[0]);
    seen[3] = advance(libraries[1]);
    dlclose(libraries[1]);
    print_ints("totals", seen, 4);
  }
  // CHECK-COUNT-4: totals: 1 100 2 200

#pragma omp target map(always, from : resident)
  resident += 1;
  // CHECK-NEXT: the program's own region: 201
  printf("the program's own region: %d\n", resident);
}

#endif
