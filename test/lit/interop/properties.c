// An interop object's properties, and its construct's wait for what it depends on.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check --check-prefixes=CHECK,%DEVICE
#include "support.h"

#include <unistd.h>

int main(void) {
  omp_interop_t interop = omp_interop_none;
  int code, value = 0;
  omp_get_interop_int(interop, omp_ipr_device_num, &code);
  // CHECK: empty: -1
  printf("empty: %d\n", code);

#pragma omp target map(value) nowait depend(out : value)
  for (volatile int i = 0; i < 100000; ++i)
    ++value;
#pragma omp interop init(targetsync : interop) depend(in : value)
  // CHECK-NEXT: after init: 100000
  printf("after init: %d\n", value);
#pragma omp target map(value) nowait depend(out : value)
  for (volatile int i = 0; i < 100000; ++i)
    ++value;
#pragma omp interop use(interop) nowait depend(in : value)
  // CHECK-NEXT: after use: 200000
  printf("after use: %d\n", value);

  const long device = omp_get_interop_int(interop, omp_ipr_device_num, &code);
  // CHECK-NEXT: device_num 0, code 0
  printf("%s %ld, code %d\n", omp_get_interop_name(interop, omp_ipr_device_num), device, code);
  const char *name = omp_get_interop_str(interop, omp_ipr_fr_name, &code);
  // GPU-NEXT: cuda 0 1 1
  // CPU-NEXT: none 1 0 0
  // SIM-NEXT: none 1 0 0
  printf("%s %d %d %d\n", name != NULL ? name : "none", code,
         omp_get_interop_ptr(interop, omp_ipr_targetsync, NULL) != NULL,
         omp_get_interop_ptr(interop, omp_ipr_device_context, NULL) != NULL);
  int wrong_type, no_such;
  omp_get_interop_str(interop, omp_ipr_device_num, &wrong_type);
  omp_get_interop_int(interop, (omp_interop_property_t)-10, &no_such);
  // CHECK-NEXT: -3 -2
  printf("%d %d\n", wrong_type, no_such);

#pragma omp interop destroy(interop) nowait depend(out : value)
#pragma omp taskwait
  // CHECK-NEXT: destroyed: 1
  printf("destroyed: %d\n", interop == omp_interop_none);
}
