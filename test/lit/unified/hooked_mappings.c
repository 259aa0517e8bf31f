// A library behind Ferry's heap carries `mmap` and `munmap` out by `syscall`, as UCX does.
// REQUIRES: gpu
// UNSUPPORTED: remote
// BUILD: %cc -fno-openmp -DHOOKS -shared -fPIC %s -o %t.so
// BUILD: %cc %s -o %t
// RUN: env LD_PRELOAD="libferry_heap.so.1 %t.so" %run
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef HOOKS
void *mmap(void *place, size_t size, int protection, int flags, int file, off_t offset) {
  return (void *)syscall(SYS_mmap, place, size, (long)protection, (long)flags, (long)file, offset);
}

int munmap(void *place, size_t size) { return (int)syscall(SYS_munmap, place, size); }
#else
#pragma omp requires unified_shared_memory

int main(void) {
  enum { size = 1 << 16 };
  char *bytes = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#pragma omp target map(bytes[0 : size])
  bytes[size - 1] = 7;
  return bytes[size - 1] != 7 || munmap(bytes, size) != 0;
}
#endif
