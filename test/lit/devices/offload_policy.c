// OMP_TARGET_OFFLOAD decides whether a region may, must or must not leave the host.
// RUN: env OMP_TARGET_OFFLOAD=default %run 0 2>&1 | %check --check-prefix=DEVICE
// RUN: env OMP_TARGET_OFFLOAD=MANDATORY %run 0 2>&1 | %check --check-prefix=DEVICE
// RUN: env OMP_TARGET_OFFLOAD=disabled %run 0 2>&1 | %check --check-prefix=HOST
// RUN: %aborts 99 2>&1 | %check --check-prefix=MISSING
#include "support.h"

int main(int argc, char **argv) {
  int device = atoi(argv[1]), on_host = -1, written = 0;
#pragma omp target device(device) map(from : on_host) map(to : written)
  on_host = omp_is_initial_device(), written = 1;
  // DEVICE: devices 1, on the host 0, host memory written 0
  // HOST: devices 0, on the host 1, host memory written 1
  // MISSING: ferry: error: {{.*}}target region: device 99 does not exist{{.*}}
  printf("devices %d, on the host %d, host memory written %d\n", omp_get_num_devices() > 0, on_host, written);
}
