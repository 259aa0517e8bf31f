// The asynchronous routines are tasks: they wait for their depend objects, and others wait for them.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  int in[2][3] = {{0}}, out[6] = {0}, corner[2][2] = {{0}}, order = 0;
  int *device = omp_target_alloc(sizeof in, DEVICE);
  omp_depend_t after;
#pragma omp depobj(after) depend(inout : order)

#pragma omp target map(from : in) nowait depend(out : order)
  for (int i = 0; i < 6; ++i)
    in[i / 3][i % 3] = i + 1;
  int status = omp_target_memcpy_async(device, in, sizeof in, 0, 0, DEVICE, HOST, 1, &after);
#pragma omp target is_device_ptr(device) nowait depend(inout : order)
  for (int i = 0; i < 6; ++i)
    device[i] *= 10;
  int returned_pointer = omp_target_memset_async(device + 4, 0, sizeof(int), DEVICE, 1, &after) == device + 4;
  status |= omp_target_memcpy_async(out, device, sizeof out, 0, 0, HOST, DEVICE, 1, &after);

  size_t volume[] = {2, 2}, origin[] = {0, 0}, offsets[] = {0, 1}, extents[] = {2, 3};
  status |= omp_target_memcpy_rect_async(corner, device, sizeof(int), 2, volume, origin, offsets, volume,
                                         extents, HOST, DEVICE, 1, &after);
#pragma omp taskwait
  // CHECK: done, memset returned its pointer: 1
  // CHECK-NEXT: copy: 10 20 30 40 0 60
  // CHECK-NEXT: rectangle: 20 30 0 60
  printf("%s, memset returned its pointer: %d\n", outcome(status), returned_pointer);
  print_ints("copy", out, 6);
  print_ints("rectangle", (int *)corner, 4);

  omp_target_memcpy_async(out, device, sizeof(int), 0, 5 * sizeof(int), HOST, DEVICE, 0, NULL);
#pragma omp taskwait
  // CHECK-NEXT: without dependences: 60
  printf("without dependences: %d\n", out[0]);

  int most =
      omp_target_memcpy_rect_async(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, DEVICE, HOST, 0, NULL);
  // CHECK-NEXT: at least three dimensions: 1
  printf("at least three dimensions: %d\n", most >= 3);
#pragma omp depobj(after) destroy
  omp_target_free(device, DEVICE);
}
