// Random rectangles of one to five dimensions, in every direction, against a loop on the host.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { MAX_RANK = 5, CAPACITY = 1 << 20, ROUNDS = 100 };

typedef struct {
  size_t offsets[MAX_RANK], extents[MAX_RANK], bytes;
} Side;

static unsigned char source[CAPACITY], result[CAPACITY], expected[CAPACITY];

static Side random_side(int rank, const size_t *volume, size_t element) {
  Side side = {.bytes = element};
  for (int d = 0; d < rank; ++d) {
    side.offsets[d] = random_below(2);
    side.extents[d] = side.offsets[d] + volume[d] + random_below(2);
    side.bytes *= side.extents[d];
  }
  return side;
}

static size_t position(const Side *side, int rank, const size_t *volume, size_t index) {
  size_t at = 0, stride = 1;
  for (int d = rank - 1; d >= 0; index /= volume[d], stride *= side->extents[d], --d)
    at += (side->offsets[d] + index % volume[d]) * stride;
  return at;
}

static int copy_fails(int to_device, int from_device) {
  const size_t element_sizes[] = {1, 2, 3, 4, 8, 24}, element = element_sizes[random_below(6)];
  int rank = 1 + random_below(MAX_RANK);
  size_t volume[MAX_RANK], count = 1;
  for (int d = 0; d < rank; ++d)
    count *= volume[d] = 1 + random_below(rank <= 2 ? 100 : 5);
  Side to = random_side(rank, volume, element), from = random_side(rank, volume, element);

  for (size_t i = 0; i < from.bytes; ++i)
    source[i] = random_below(256);
  for (size_t i = 0; i < to.bytes; ++i)
    expected[i] = result[i] = random_below(256);
  for (size_t i = 0; i < count; ++i)
    memcpy(expected + element * position(&to, rank, volume, i),
           source + element * position(&from, rank, volume, i), element);

  void *device_source = omp_target_alloc(from.bytes, DEVICE),
       *device_result = omp_target_alloc(to.bytes, DEVICE);
  upload(device_source, source, from.bytes);
  upload(device_result, result, to.bytes);
  int status =
      omp_target_memcpy_rect(to_device ? device_result : result, from_device ? device_source : source,
                             element, rank, volume, to.offsets, from.offsets, to.extents, from.extents,
                             to_device ? DEVICE : HOST, from_device ? DEVICE : HOST);
  if (to_device)
    download(result, device_result, to.bytes);
  omp_target_free(device_source, DEVICE);
  omp_target_free(device_result, DEVICE);
  return status != 0 || memcmp(result, expected, to.bytes) != 0;
}

int main(void) {
  const char *names[] = {"host", "device"};
  for (int from = 0; from < 2; ++from)
    for (int to = 0; to < 2; ++to) {
      int failures = 0;
      for (int round = 0; round < ROUNDS; ++round)
        failures += copy_fails(to, from);
      printf("%s to %s: %d failures\n", names[from], names[to], failures);
    }
  // CHECK: host to host: 0 failures
  // CHECK-NEXT: host to device: 0 failures
  // CHECK-NEXT: device to host: 0 failures
  // CHECK-NEXT: device to device: 0 failures

  int most = omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, DEVICE, HOST);
  // CHECK-NEXT: enough dimensions: 1
  printf("enough dimensions: %d\n", most >= MAX_RANK);
}
