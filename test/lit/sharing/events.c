// Shared events order two processes' streams, and a killed creator holds nobody up.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
#include "processes.h"

enum { rounds = 20 };
static char reply_name[80];
static Cue checked;

static int produce(void) {
  ferry_buffer buffer;
  ferry_event filled, reply;
  omp_interop_t stream = omp_interop_none;
#pragma omp interop init(targetsync : stream)
  MUST(ferry_buffer_create(name, sizeof(int), DEVICE, &buffer));
  MUST(ferry_event_create(name, DEVICE, &filled));
  MUST(ferry_event_open(reply_name, DEVICE, 30, &reply));
  for (int round = 1; round <= rounds; ++round) {
    add_to(buffer, 1);
    MUST(ferry_event_signal(filled, stream));
    MUST(ferry_event_wait(reply, round, stream, 30));
#pragma omp interop use(stream)
  }
  give(checked);
  return pause();
}

int main(void) {
  snprintf(reply_name, sizeof reply_name, "%s reply", name);
  checked = make_cue();
  const pid_t producer = start(produce);

  ferry_buffer buffer;
  ferry_event filled, reply;
  omp_interop_t stream = omp_interop_none;
#pragma omp interop init(targetsync : stream)
  MUST(ferry_event_create(reply_name, DEVICE, &reply));
  MUST(ferry_event_open(name, DEVICE, 30, &filled));
  MUST(ferry_buffer_open(name, 0, DEVICE, 30, &buffer));
  int in_order = 0;
  for (int round = 1; round <= rounds; ++round) {
    MUST(ferry_event_wait(filled, round, round % 2 == 0 ? stream : omp_interop_none, 30));
#pragma omp interop use(stream)
    in_order += add_to(buffer, 1) == 2 * round;
    MUST(ferry_event_signal(reply, round % 3 == 0 ? omp_interop_none : stream));
  }
  take(checked);
  // CHECK: 20 in order
  printf("%d in order\n", in_order);
  // CHECK-NEXT: 7 9
  printf("%d %d\n", ferry_event_wait(filled, rounds + 1, stream, 0.01), ferry_event_signal(filled, stream));
  kill(producer, SIGKILL);
  // CHECK-NEXT: 8 0
  const ferry_status status = ferry_event_wait(filled, rounds + 1, stream, FERRY_FOREVER);
  printf("%d %d\n", status, ferry_event_wait(filled, rounds, stream, 0));
  finish(producer);
  MUST(ferry_event_close(filled));
  MUST(ferry_event_close(reply));
#pragma omp interop destroy(stream)
}
