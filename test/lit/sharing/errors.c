// Each mistake with a shared buffer has its own status, and copies are checked against the buffer.
// UNSUPPORTED: remote
// RUN: env FERRY_CPU_DEVICES=2 %run 2>&1 | %check %if cpu %{--check-prefixes=CHECK,CPU%}
#include "processes.h"

static void show(ferry_status status) { printf("%d %s\n", status, ferry_last_error()); }

int main(void) {
  ferry_buffer buffer, other;
  char text[101] = {0};
  // CHECK: 2 ferry_buffer_create: a name has 1 to 80 bytes, and this one has 0
  show(ferry_buffer_create("", 8, DEVICE, &buffer));
  // CHECK-NEXT: 2 {{.*}} this one has 81
  show(ferry_buffer_open(memset(text, 'x', 81), 8, DEVICE, 0, &buffer));
  // CHECK-NEXT: 2 {{.*}} control character
  show(ferry_buffer_create("a\nb", 8, DEVICE, &buffer));
  // CHECK-NEXT: 3 ferry_buffer_open: no process of this user holds 'test "é"/{{.*}}'
  show(ferry_buffer_open(name, 8, DEVICE, 0.01, &buffer));
  // CHECK-NEXT: 5 {{.*}} 0 bytes
  show(ferry_buffer_create(name, 0, DEVICE, &buffer));
  // CHECK-NEXT: 10 {{.*}} out of device memory: {{.*}}
  show(ferry_buffer_create(name, SIZE_MAX, DEVICE, &buffer));
  // CHECK-NEXT: 6 {{.*}} is not the number of a device; {{.*}}
  show(ferry_buffer_create(name, 8, HOST, &buffer));
  // CHECK-NEXT: 1 {{.*}} timeout {{.*}}
  show(ferry_buffer_open(name, 8, DEVICE, -1, &buffer));

  MUST(ferry_buffer_create(name, 100, DEVICE, &buffer));
  // CHECK-NEXT: 4 {{.*}} exists already
  show(ferry_buffer_create(name, 100, DEVICE, &other));
  // CHECK-NEXT: 5 {{.*}} has 100 bytes, not 101
  show(ferry_buffer_open(name, 101, DEVICE, 0, &other));
  // CPU-NEXT: 6 {{.*}} is on CPU device 0, not on CPU device 1
  if (strcmp(getenv("FERRY_DEVICE"), "cpu") == 0)
    show(ferry_buffer_open(name, 100, 1, 0, &other));

  void *memory = ferry_buffer_pointer(buffer);
  // CHECK-NEXT: ferry: error: omp_target_memcpy: {{.*}} overrun the 100-byte allocation {{.*}} by 1 byte
  omp_target_memcpy(memory, text, 101, 0, 0, DEVICE, HOST);
  // CHECK-NEXT: ferry: error: omp_target_free: {{.*}} belongs to a shared buffer, which ferry_buffer_close frees
  omp_target_free(memory, DEVICE);

  int descriptor, value = 0;
  size_t size;
  MUST(ferry_buffer_export(buffer, &descriptor, &size));
  // CHECK-NEXT: 5 {{.*}}
  show(ferry_buffer_import(descriptor, size + 1, DEVICE, &other));
  // CHECK-NEXT: 1 {{.*}} -1 is not an open file descriptor
  show(ferry_buffer_import(-1, 8, DEVICE, &other));
  // CHECK-NEXT: 11 {{.*}}
  show(ferry_buffer_import(make_cue().ends[0], 8, DEVICE, &other));
  MUST(ferry_buffer_import(descriptor, 4, DEVICE, &other));
  close(descriptor);
  add_to(buffer, 3);
  MUST(ferry_buffer_close(buffer));
  omp_target_associate_ptr(&value, ferry_buffer_pointer(other), sizeof value, 0, DEVICE);
#pragma omp target update from(value)
  // CHECK-NEXT: imported: 3
  printf("imported: %d\n", value);

  // CHECK-NEXT: 1 {{.*}} has been closed
  show(ferry_buffer_close(buffer));
  // CHECK-NEXT: ferry: error: omp_target_memcpy: destination: {{.*}} has been freed
  omp_target_memcpy(memory, text, 1, 0, 0, DEVICE, HOST);
}
