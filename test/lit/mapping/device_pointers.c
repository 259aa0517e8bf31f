// The clauses that hand device addresses to the program, and take them from it.
// RUN: %run 2>&1 | %check
#include "support.h"

static void use_device_ptr(void) {
  int a[4] = {1, 2, 3, 4}, *p = a, *device = NULL;
#pragma omp target data map(p[0 : 4]) use_device_ptr(p)
  {
    device = p;
    // CHECK: use_device_ptr: mapped 1, host 0
    printf("use_device_ptr: mapped %d, host %d\n", device == omp_get_mapped_ptr(a, DEVICE), device == a);
#pragma omp target is_device_ptr(device)
    device[1] = 20;
  }
  // CHECK-NEXT: is_device_ptr: 1 20 3 4
  print_ints("is_device_ptr", p, 4);

  int *inside = a + 2;
#pragma omp target data map(a)
#pragma omp target data use_device_ptr(inside)
  // CHECK-NEXT: inside: 2
  printf("inside: %d\n", (int)(inside - (int *)omp_get_mapped_ptr(p, DEVICE)));

#pragma omp target data map(p[2 : 2]) use_device_ptr(p)
  // CHECK-NEXT: base outside the section: 1
  printf("base outside the section: %d\n", p + 2 == omp_get_mapped_ptr(a + 2, DEVICE));

#pragma omp target data use_device_ptr(p)
  // CHECK-NEXT: unmapped pointer kept: 1
  printf("unmapped pointer kept: %d\n", p == a);
}

static void use_device_addr(void) {
  int x = 1, a[3] = {1, 2, 3}, *host_x = &x, *host_a = a;
#pragma omp target data map(x, a)
  {
#pragma omp target data use_device_addr(x, a)
    {
      // CHECK-NEXT: use_device_addr: 1 1
      printf("use_device_addr: %d %d\n", &x == omp_get_mapped_ptr(host_x, DEVICE),
             a == omp_get_mapped_ptr(host_a, DEVICE));
#pragma omp target has_device_addr(a)
      a[2] = 30;
    }
    // CHECK-NEXT: has_device_addr: host 3, device 30
    printf("has_device_addr: host %d, device %d\n", a[2], device_value(a + 2));
  }
}

static void allocated_by_the_program(void) {
  int *device = omp_target_alloc(3 * sizeof(int), DEVICE), host[3];
#pragma omp target teams distribute parallel for is_device_ptr(device)
  for (int i = 0; i < 3; ++i)
    device[i] = i + 7;
  download(host, device, sizeof host);
  // CHECK-NEXT: allocated: 7 8 9
  print_ints("allocated", host, 3);
  omp_target_free(device, DEVICE);
}

// It has all that the head of a Fortran descriptor has.
static void struct_with_a_date(void) {
  struct {
    double *data;
    long size;
    int date, rank;
  } record = {NULL, 8, 20240719, 0};
  const void *host = &record;
#pragma omp target data map(always, to : record) use_device_addr(record)
  // CHECK-NEXT: a struct's own address: 1
  printf("a struct's own address: %d\n", (void *)&record == omp_get_mapped_ptr(host, DEVICE));
}

int main(void) {
  use_device_ptr();
  use_device_addr();
  allocated_by_the_program();
  struct_with_a_date();
}
