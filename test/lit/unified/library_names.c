// A library gets memory that kernels reach, also if its name is like that of MPI or the driver.
// REQUIRES: gpu
// BUILD: mkdir -p %t.libraries && %cc %s -DLIBRARY -shared -fPIC -o %t.libraries/libmpi_mesh.so
// BUILD: cp %t.libraries/libmpi_mesh.so %t.libraries/libnvidia-mesh.so && %cc %s -o %t
// UNSUPPORTED: remote
// RUN: %run %t.libraries/libmpi_mesh.so
// RUN: %run %t.libraries/libnvidia-mesh.so
#include "expect.h"

#include <dlfcn.h>

enum { count = 4 << 20 };

#ifdef LIBRARY
char *make_mesh(void) { return memset(malloc(count), 1, count); }
#else
#pragma omp requires unified_shared_memory

int main(int argc, char **argv) {
  char *(*make_mesh)(void) = (char *(*)(void))dlsym(dlopen(argv[argc - 1], RTLD_NOW), "make_mesh");
  char *mesh = make_mesh();
#pragma omp target
  mesh[count - 1] += mesh[0];
  EXPECT(mesh[count - 1], 2);
  return failures != 0;
}
#endif
