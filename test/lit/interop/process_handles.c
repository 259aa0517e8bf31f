// Another process opens a pointer from use_device_ptr through CUDA's handles, as GPU-aware MPI libraries do.
// REQUIRES: real-gpu
// UNSUPPORTED: remote
// RUN: %run 100 2>&1 | %check
// RUN: %run 4000000 2>&1 | %check
#include "support.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

struct Handle {
  char bytes[64];
};
struct Offer {
  struct Handle handle;
  size_t offset;
};

static void *find(const char *name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

static int add_one(struct Offer offer, size_t count) {
  // This leaves a context current.
#pragma omp target
  {
  }
  int (*open_handle)(char **, struct Handle, unsigned) = find("cuIpcOpenMemHandle_v2");
  char *base = NULL;
  if (open_handle(&base, offer.handle, 1) != 0)
    return 1;
  int *values = (int *)(base + offer.offset);
#pragma omp target teams distribute parallel for is_device_ptr(values)
  for (size_t i = 0; i < count; ++i)
    ++values[i];
  return 0;
}

int main(int argc, char **argv) {
  const size_t count = strtoul(argv[1], NULL, 10);
  int ends[2];
  pipe(ends);
  struct Offer offer;
  if (fork() == 0) {
    close(ends[1]);
    _exit(read(ends[0], &offer, sizeof offer) == sizeof offer ? add_one(offer, count) : 2);
  }

  int neighbour[50] = {0}, *values = malloc(count * sizeof(int)), status = -1;
  for (size_t i = 0; i < count; ++i)
    values[i] = (int)i;
#pragma omp target data map(neighbour) map(values[0 : count])
#pragma omp target data use_device_ptr(values)
  {
    int (*find_range)(char **, size_t *, void *) = find("cuMemGetAddressRange_v2");
    int (*make_handle)(struct Handle *, char *) = find("cuIpcGetMemHandle");
    char *base = NULL;
    size_t size = 0;
    // CHECK: calls: 0 0
    const int found = find_range(&base, &size, values);
    printf("calls: %d %d\n", found, make_handle(&offer.handle, base));
    offer.offset = (char *)values - base;
    write(ends[1], &offer, sizeof offer);
    wait(&status);
  }
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i)
    wrong += values[i] != (int)i + 1;
  // CHECK-NEXT: status 0, 0 wrong
  printf("status %d, %zu wrong\n", status, wrong);
}
