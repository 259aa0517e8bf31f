// Device numbers, and what the present table tells the program.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  // CHECK: has a device 1, host comes last 1, default 0
  printf("has a device %d, host comes last %d, default %d\n", omp_get_num_devices() > 0,
         HOST == omp_get_num_devices(), DEVICE);

  int a[4] = {0};
  // CHECK-NEXT: unmapped: present 0, null 1
  // CHECK-NEXT: on the host: present 1, itself 1
  // CHECK-NEXT: null maps to null: 1
  printf("unmapped: present %d, null %d\n", is_present(a), omp_get_mapped_ptr(a, DEVICE) == NULL);
  printf("on the host: present %d, itself %d\n", omp_target_is_present(a, HOST) != 0,
         omp_get_mapped_ptr(a, HOST) == a);
  printf("null maps to null: %d\n", omp_get_mapped_ptr(NULL, DEVICE) == NULL);

#pragma omp target data map(a[0 : 3])
  {
    int *start = omp_get_mapped_ptr(a, DEVICE), *last = omp_get_mapped_ptr(a + 2, DEVICE), value = 7;
    // CHECK-NEXT: mapped: elsewhere 1, offset 2, end null 1
    printf("mapped: elsewhere %d, offset %d, end null %d\n", start != a, (int)(last - start),
           omp_get_mapped_ptr(a + 3, DEVICE) == NULL);
    upload(last, &value, sizeof value);
  }
  // CHECK-NEXT: written through the mapped pointer: 0 0 7 0
  print_ints("written through the mapped pointer", a, 4);
}
