// Threads share the pool, the staging ring and its copy threads without seeing each other's bytes.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  const size_t sizes[] = {24, 3001, 70001, 1100003, 9000001, 513};
  int wrong = 0;
#pragma omp parallel for num_threads(8) reduction(+ : wrong)
  for (int job = 0; job < 8 * COUNT(sizes); ++job) {
    size_t size = sizes[job % COUNT(sizes)];
    unsigned char *sent = malloc(size), *received = malloc(size);
    for (size_t i = 0; i < size; ++i)
      sent[i] = job + i + (i >> 8) + (i >> 16);
    void *device = omp_target_alloc(size, DEVICE);
    upload(device, sent, size);
    download(received, device, size);
    omp_target_free(device, DEVICE);
    wrong += memcmp(sent, received, size) != 0;
    free(sent);
    free(received);
  }
  // CHECK: 0 wrong copies
  printf("%d wrong copies\n", wrong);
}
