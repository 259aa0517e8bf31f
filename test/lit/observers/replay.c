// A recorded launch runs alone, with what it reaches through sections, attached pointers, tables of device
// pointers and variables of its image.
// UNSUPPORTED: sanitizer
// DEFINE: %{file} = %t.%DEVICE.ferry
// RUN: %ferry run --record replay.c:100 --record-launch 2 --record-file %{file} -- %t 2>&1 | %check --check-prefix=RECORD
// RUN: %ferry replay %{file} --repeat 3 2>&1 | %check --check-prefixes=SAME
// RUN: %ferry replay %{file} --teams 3 --threads 32 2>&1 | %check --check-prefixes=SAME
// RUN: %if gpu %{ %ferry run --record 200 --record-file %{file} -- %t > /dev/null 2>&1 %}
// RUN: %if gpu %{ %exits 1 %ferry replay %{file} --teams 5 2>&1 | %check --check-prefix=DIFFERENT %}
// RUN: %if gpu %{ %exits 134 %ferry run --record 100 --record-launch last --record-file %{file} -- %t fault > /dev/null 2>&1 %}
// RUN: %if sim && !remote %{ %exits 1 %ferry replay %{file} --check 2>&1 | %check --check-prefix=FAULT %}
// RUN: %ferry run --record other.c:100 --record-file %{file} -- %t 2>&1 | %check --check-prefix=NOWHERE
#include "support.h"

// RECORD: ferry: note: recorded a launch of {{.*}}replay.c:100 in {{.*}}
// RECORD: sum 6750

// SAME: launch 2 of {{.*}}replay.c:100, recorded on: {{.*}}
// SAME: time: {{.*}}
// SAME-NEXT: result: the same as recorded

// DIFFERENT: result: DIFFERENT from the recorded one
// DIFFERENT-NEXT: 'teams': 1 of 4 bytes, the first at offset 0

// FAULT: launch 3 of {{.*}}
// FAULT: ferry: error: {{.*}}replay.c:102: the kernel read through a null pointer
// FAULT: result: none to compare with, as the recorded launch did not finish
// FAULT: ferry: check: 1 error, {{.*}}

// NOWHERE: ferry: warning: nothing was recorded: no target region at other.c:100 was launched
// NOWHERE-NEXT: note: these were: {{.*}}replay.c:100, {{.*}}

enum { n = 100 };

int scale = 1;
#pragma omp declare target(scale)

int main(int argc, char **argv) {
  int values[2 * n] = {0}, ramp[n], *section = values, sum = 0, teams = 0;
  for (int i = 0; i < n; ++i)
    ramp[i] = i;
  struct {
    int *ramp, **table;
  } holder = {ramp, omp_target_alloc(sizeof(int *), DEVICE)};
  int *far = omp_target_alloc(sizeof(int), DEVICE);
  upload(far, &ramp[6], sizeof(int));
  upload(holder.table, &far, sizeof far);

#pragma omp target data map(section[n : n]) map(to : holder, holder.ramp[0 : n])
  for (int pass = 0; pass < 3; ++pass) {
    scale = pass;
#pragma omp target update to(scale)
    if (pass == 2 && argc > 1)
      upload(holder.table, &argv[argc], sizeof(int *));
    const int is_first = pass == 1;
#line 100
#pragma omp target teams distribute parallel for map(alloc : holder, section[n : n])
    for (int i = 0; i < n; ++i) // The test names the next line.
      section[n + i] += is_first * scale * holder.ramp[i] + *holder.table[0];
  }
  for (int i = 0; i < 2 * n; ++i)
    sum += values[i];
  printf("sum %d\n", sum);
#line 200
#pragma omp target teams num_teams(2) map(teams)
  if (omp_get_team_num() == 0)
    teams = omp_get_num_teams();
}
