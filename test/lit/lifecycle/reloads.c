// The open descriptors do not grow in number as a library with a kernel is loaded and unloaded.
// BUILD: %cc -DLIBRARY -shared -fPIC %s -o %t.so
// BUILD: %cc %s -o %t
// RUN: %run %t.so
#ifdef LIBRARY
int run(void) {
  int value = 0;
#pragma omp target map(value)
  value = 1;
  return value;
}
#else
#include "expect.h"

#include <dlfcn.h>
#include <fcntl.h>

static int count_descriptors(void) {
  int count = 0;
  for (int descriptor = 0; descriptor < 1000; ++descriptor)
    count += fcntl(descriptor, F_GETFD) != -1;
  return count;
}

int main(int argc, char **argv) {
  int after_two = 0;
  for (int round = 1; round <= 8; ++round) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    EXPECT(((int (*)(void))dlsym(library, "run"))(), 1);
    dlclose(library);
    if (round == 2)
      after_two = count_descriptors();
  }
  EXPECT(count_descriptors(), after_two);
  return failures != 0;
}
#endif
