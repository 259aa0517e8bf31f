// For tests with several processes, which all fork before anyone offloads.
#pragma once

#include "support.h"

#include <ferry/ferry.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

// Unique to this run of the test.
static char name[64];
__attribute__((constructor)) static void choose_name(void) {
  snprintf(name, sizeof name, "test \"é\"/%d", getpid());
}

#define MUST(call)                                                                                           \
  ((call) == FERRY_SUCCESS ? (void)0 : (void)(printf("ferry: %s\n", ferry_last_error()), abort()))

// A one-way signal between processes.
typedef struct {
  int ends[2];
} Cue;

static inline Cue make_cue(void) {
  Cue cue;
  if (pipe(cue.ends) != 0)
    abort();
  return cue;
}
static inline void give(Cue cue) {
  if (write(cue.ends[1], "", 1) != 1)
    abort();
}
static inline void take(Cue cue) {
  char byte;
  if (read(cue.ends[0], &byte, 1) != 1)
    abort();
}

static inline pid_t start(int (*body)(void)) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    exit(body());
  }
  return child;
}

static inline int finish(pid_t child) {
  int status;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline int add_to(ferry_buffer buffer, int amount) {
  int *value = ferry_buffer_pointer(buffer), result;
#pragma omp target is_device_ptr(value) map(from : result)
  result = *value += amount;
  return result;
}
