// Associated storage is present with an infinite count, and remains the program's to free.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  int a[2] = {1, 2}, contents[4] = {10, 20, 30, 40};
  int *device = omp_target_alloc(sizeof contents, DEVICE);
  upload(device, contents, sizeof contents);

  // CHECK: associate: done
  // CHECK-NEXT: the same again: done
  // CHECK-NEXT: at offset 2
  printf("associate: %s\n", outcome(omp_target_associate_ptr(a, device, sizeof a, 2 * sizeof(int), DEVICE)));
  printf("the same again: %s\n",
         outcome(omp_target_associate_ptr(a, device, sizeof a, 2 * sizeof(int), DEVICE)));
  printf("at offset %d\n", (int)((int *)omp_get_mapped_ptr(a, DEVICE) - device));

#pragma omp target map(tofrom : a)
  a[0] += a[1];
#pragma omp target exit data map(delete : a)
  // CHECK-NEXT: maps move nothing: host 1, device 70
  printf("maps move nothing: host %d, device %d\n", a[0], device_value(a));
#pragma omp target update to(a[1 : 1])

  // CHECK-NEXT: ferry: error: omp_target_associate_ptr: {{.*}} already mapped
  // CHECK-NEXT: another buffer: refused
  printf("another buffer: %s\n", outcome(omp_target_associate_ptr(a, device, sizeof a, 0, DEVICE)));

  // CHECK-NEXT: disassociate: done
  // CHECK-NEXT: present: 0
  // CHECK-NEXT: buffer: 10 20 70 2
  printf("disassociate: %s\n", outcome(omp_target_disassociate_ptr(a, DEVICE)));
  printf("present: %d\n", is_present(a));
  download(contents, device, sizeof contents);
  print_ints("buffer", contents, 4);

  // CHECK-NEXT: ferry: error: omp_target_disassociate_ptr: {{0x[0-9a-f]+}} is not associated with any device memory
  // CHECK-NEXT: disassociate again: refused
  printf("disassociate again: %s\n", outcome(omp_target_disassociate_ptr(a, DEVICE)));
#pragma omp target data map(a)
  {
    // CHECK-NEXT: ferry: error: omp_target_disassociate_ptr: {{0x[0-9a-f]+}} was mapped, not associated
    // CHECK-NEXT: disassociate a map: refused
    // CHECK-NEXT: present: 1
    printf("disassociate a map: %s\n", outcome(omp_target_disassociate_ptr(a, DEVICE)));
    printf("present: %d\n", is_present(a));
  }
  omp_target_free(device, DEVICE);
}
