// A tool that NVTX loads, as Nsight is, sees each construct as a range.
// REQUIRES: cuda-toolkit
// BUILD: %cc %s -o %t
// BUILD: %cc -fno-openmp -DTOOL -shared -fPIC %s -o %t.so
// RUN: env NVTX_INJECTION64_PATH=%t.so %run 2>&1 | %check
#include <stdio.h>

#ifdef TOOL
enum { callbacks_table = 1, core_module = 1, push_ascii = 9, pop = 11 };

struct Callbacks {
  size_t size;
  int (*find_module)(int module, void ****functions, unsigned *count);
};

static int on_push(const char *name) { return printf("push %s\n", name); }
static int on_pop(void) { return printf("pop\n"); }

int InitializeInjectionNvtx2(const void *(*find_table)(unsigned)) {
  void ***functions;
  unsigned count;
  ((const struct Callbacks *)find_table(callbacks_table))->find_module(core_module, &functions, &count);
  *functions[push_ascii] = on_push;
  *functions[pop] = on_pop;
  return 1;
}
#else
int main(void) {
  int value = 0;
  // CHECK: push target {{.*}}nvtx.c:[[@LINE+2]]
  // CHECK-NEXT: pop
#pragma omp target map(value)
  value = 1;
}
#endif
