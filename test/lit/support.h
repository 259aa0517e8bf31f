// What the test programs share. It stays light, since every program compiles it for each device.
#pragma once

#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE omp_get_default_device()
#define HOST omp_get_initial_device()
#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Keeps a program's lines in order with Ferry's on stderr, and saves them from an abort.
__attribute__((constructor(101))) static void flush_each_line(void) { setvbuf(stdout, NULL, _IOLBF, 0); }

static inline void print_ints(const char *label, const int *values, int count) {
  printf("%s:", label);
  for (int i = 0; i < count; ++i)
    printf(" %d", values[i]);
  printf("\n");
}

static inline int is_present(const void *host) { return omp_target_is_present(host, DEVICE); }

static inline const char *outcome(int status) { return status == 0 ? "done" : "refused"; }

static inline void upload(void *device, const void *host, size_t size) {
  if (omp_target_memcpy(device, host, size, 0, 0, DEVICE, HOST) != 0)
    abort();
}

static inline void download(void *host, const void *device, size_t size) {
  if (omp_target_memcpy(host, device, size, 0, 0, HOST, DEVICE) != 0)
    abort();
}

static inline int device_int(const void *device) {
  int value;
  download(&value, device, sizeof value);
  return value;
}

// The device's copy of a mapped int, read without a construct so that no reference count moves.
static inline int device_value(const int *host) { return device_int(omp_get_mapped_ptr(host, DEVICE)); }

// A fixed sequence, so that a failure repeats.
static inline size_t random_below(size_t bound) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % bound;
}
