// A buffer outlives its creator while anyone holds it, and a killed holder leaves neither a hang nor a dead
// name.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
#include "processes.h"

static Cue first, second, third, fourth, done;

static int create_and_exit(void) {
  ferry_buffer buffer;
  MUST(ferry_buffer_create(name, 4, DEVICE, &buffer));
  add_to(buffer, 10);
  MUST(ferry_buffer_publish(buffer));
  take(first);
  return 0;
}

static int open_late(void) {
  take(second);
  ferry_buffer buffer;
  MUST(ferry_buffer_open(name, 4, DEVICE, 0, &buffer));
  MUST(ferry_buffer_wait(buffer, 0));
  add_to(buffer, 5);
  give(done);
  return pause();
}

static int create_and_stall(void) {
  take(third);
  ferry_buffer buffer;
  MUST(ferry_buffer_create(name, 4, DEVICE, &buffer));
  return pause();
}

static int churn(void) {
  take(fourth);
  omp_target_free(omp_target_alloc(1, DEVICE), DEVICE);
  for (give(done);;) {
    ferry_buffer buffer;
    int created;
    MUST(ferry_buffer_open_or_create(name, 4, DEVICE, &buffer, &created));
    MUST(ferry_buffer_close(buffer));
  }
}

static void slay(pid_t child) {
  kill(child, SIGKILL);
  if (finish(child) != 128 + SIGKILL)
    abort();
}

int main(void) {
  first = make_cue(), second = make_cue(), third = make_cue(), fourth = make_cue(), done = make_cue();
  const pid_t creator = start(create_and_exit), late = start(open_late), staller = start(create_and_stall);
  pid_t churners[4];
  for (int i = 0; i < COUNT(churners); ++i)
    churners[i] = start(churn);

  ferry_buffer buffer;
  MUST(ferry_buffer_open(name, 0, DEVICE, 30, &buffer));
  MUST(ferry_buffer_wait(buffer, 30));
  give(first);
  finish(creator);
  give(second);
  take(done);
  slay(late);
  // CHECK: after the others have gone: 16
  printf("after the others have gone: %d\n", add_to(buffer, 1));
  MUST(ferry_buffer_close(buffer));

  give(third);
  MUST(ferry_buffer_open(name, 4, DEVICE, 30, &buffer));
  // CHECK-NEXT: 7 ferry_buffer_wait: the creator has not yet published the buffer
  ferry_status status = ferry_buffer_wait(buffer, 0.01);
  printf("%d %s\n", status, ferry_last_error());
  // CHECK-NEXT: 9
  printf("%d\n", ferry_buffer_publish(buffer));
  slay(staller);
  // CHECK-NEXT: 8 ferry_buffer_wait: the creator has gone without publishing the buffer
  status = ferry_buffer_wait(buffer, FERRY_FOREVER);
  printf("%d %s\n", status, ferry_last_error());
  MUST(ferry_buffer_close(buffer));

  // These are killed at whatever point of creating, opening or closing they have reached.
  for (int i = 0; i < COUNT(churners); ++i)
    give(fourth);
  for (int i = 0; i < COUNT(churners); ++i)
    take(done);
  for (int i = 0; i < COUNT(churners); ++i) {
    int created;
    MUST(ferry_buffer_open_or_create(name, 4, DEVICE, &buffer, &created));
    MUST(ferry_buffer_close(buffer));
    usleep(random_below(5000));
    slay(churners[i]);
  }
  MUST(ferry_buffer_create(name, 8, DEVICE, &buffer));
  // CHECK-NEXT: anew: 0
  printf("anew: %d\n", add_to(buffer, 0));
}
