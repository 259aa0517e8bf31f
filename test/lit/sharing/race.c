// Of processes that race to create a buffer, one does, and all see what it publishes.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
#include "processes.h"

enum { racers = 6 };
static Cue ready, go[2];

static int race(void) {
  omp_target_free(omp_target_alloc(1, DEVICE), DEVICE);
  give(ready);
  take(go[0]);
  ferry_buffer buffer;
  int created;
  MUST(ferry_buffer_open_or_create(name, 100, DEVICE, &buffer, &created));
  if (created) {
    add_to(buffer, 42);
    MUST(ferry_buffer_publish(buffer));
  }
  MUST(ferry_buffer_wait(buffer, FERRY_FOREVER));
  const int value = device_int(ferry_buffer_pointer(buffer));
  give(ready);
  take(go[1]);
  return value == 42 ? created : 100;
}

int main(void) {
  ready = make_cue(), go[0] = make_cue(), go[1] = make_cue();
  pid_t children[racers];
  for (int i = 0; i < racers; ++i)
    children[i] = start(race);
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < racers; ++i)
      take(ready);
    for (int i = 0; i < racers; ++i)
      give(go[round]);
  }
  int creators = 0;
  for (int i = 0; i < racers; ++i)
    creators += finish(children[i]);
  ferry_buffer buffer;
  // CHECK: 1 creator, and then the name is free: 1
  printf("%d creator, and then the name is free: %d\n", creators,
         ferry_buffer_open(name, 0, DEVICE, 0, &buffer) == FERRY_ERROR_NOT_FOUND);
}
