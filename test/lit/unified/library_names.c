// The heap knows MPI and the driver by their libraries' names. A program's library with a name like MPI's
// still gets memory that kernels reach. With a name like the driver's, the kernel's fault is reported.
// REQUIRES: gpu
// BUILD: mkdir -p %t.libraries && %cc %s -DLIBRARY -shared -fPIC -o %t.libraries/libmpi_mesh.so
// BUILD: cp %t.libraries/libmpi_mesh.so %t.libraries/libnvidia-mesh.so && %cc %s -o %t
// UNSUPPORTED: remote
// RUN: %run %t.libraries/libmpi_mesh.so
// RUN: %if sim %{ %aborts %t.libraries/libnvidia-mesh.so 2>&1 | grep "read 1 byte outside the device.s memory" %}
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
