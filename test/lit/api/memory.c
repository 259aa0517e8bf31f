// Allocating, copying and filling, on the device and with the host standing in as a device.
// RUN: %run 2>&1 | %check
#include "support.h"

static void exercise(int device) {
  int in[4] = {1, 2, 3, 4}, out[6] = {0};
  int *first = omp_target_alloc(sizeof in, device), *second = omp_target_alloc(sizeof out, device);
  int status = omp_target_memcpy(first, in, sizeof in, 0, 0, device, HOST);
  int returned_pointer = omp_target_memset(second, 0xff, sizeof out, device) == second;
  omp_target_memset(second + 5, 0x100, sizeof(int), device);
  status |= omp_target_memcpy(second, first, 2 * sizeof(int), sizeof(int), 2 * sizeof(int), device, device);
  status |= omp_target_memcpy(out, second, sizeof out, 0, 0, HOST, device);
  printf("%s, memset returned its pointer: %d\n", outcome(status), returned_pointer);
  print_ints("copied", out, 6);
  printf("zero bytes allocate null: %d\n", omp_target_alloc(0, device) == NULL);
  omp_target_free(first, device);
  omp_target_free(second, device);
  omp_target_free(NULL, device);
}

static void live_blocks_are_disjoint(void) {
  enum { BLOCKS = 200 };
  static unsigned char contents[70000];
  struct {
    void *start;
    size_t size;
  } blocks[BLOCKS] = {0};
  int overwritten = 0;
  for (int step = 0; step < 1000; ++step) {
    int b = random_below(BLOCKS);
    download(contents, blocks[b].start ? blocks[b].start : contents, blocks[b].size);
    for (size_t i = 0; i < blocks[b].size; ++i)
      overwritten += contents[i] != b;
    omp_target_free(blocks[b].start, DEVICE);
    blocks[b].size = 1 + random_below(step % 4 ? 600 : sizeof contents);
    blocks[b].start = omp_target_alloc(blocks[b].size, DEVICE);
    omp_target_memset(blocks[b].start, b, blocks[b].size, DEVICE);
  }
  printf("%d bytes overwritten\n", overwritten);
}

int main(void) {
  // CHECK: done, memset returned its pointer: 1
  // CHECK-NEXT: copied: -1 3 4 -1 -1 0
  // CHECK-NEXT: zero bytes allocate null: 1
  exercise(DEVICE);
  // CHECK-NEXT: done, memset returned its pointer: 1
  // CHECK-NEXT: copied: -1 3 4 -1 -1 0
  // CHECK-NEXT: zero bytes allocate null: 1
  exercise(HOST);
  // CHECK-NEXT: 0 bytes overwritten
  live_blocks_are_disjoint();
}
