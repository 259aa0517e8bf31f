// Processes on one device hold a single copy of a large table. The first to arrive uploads it, and the others
// use that memory in place.
//
//   ferry-cc -O2 table.c -o table && mpirun -n 8 ./table [MEBIBYTES]    (any launcher will do)

#include <ferry/ferry.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void require(ferry_status status) {
  if (status == FERRY_SUCCESS)
    return;
  fprintf(stderr, "table: %s\n", ferry_last_error());
  exit(1);
}

// Returns the seconds that the copy took.
static double upload(long *table, long count, int device) {
  long *const values = malloc(count * sizeof(long));
  if (values == NULL)
    exit(1);
  for (long i = 0; i < count; ++i)
    values[i] = i;
  const double start = omp_get_wtime();
  if (omp_target_memcpy(table, values, count * sizeof(long), 0, 0, device, omp_get_initial_device()) != 0)
    exit(1);
  const double seconds = omp_get_wtime() - start;
  free(values);
  return seconds;
}

int main(int argc, char **argv) {
  const long mebibytes = argc > 1 ? strtol(argv[1], NULL, 10) : 1024;
  if (mebibytes < 1 || mebibytes > 16384) {
    fprintf(stderr, "usage: %s [MEBIBYTES], from 1 to 16384\n", argv[0]);
    return 2;
  }
  const long count = (mebibytes << 20) / (long)sizeof(long);
  const int device = omp_get_default_device();
  // The device's start-up is no part of the times below.
#pragma omp target
  {
  }

  ferry_buffer buffer;
  int created;
  const double start = omp_get_wtime();
  require(ferry_buffer_open_or_create("example table", count * sizeof(long), device, &buffer, &created));
  const double opening = omp_get_wtime() - start;
  long *const table = ferry_buffer_pointer(buffer);
  if (created) {
    printf("created in %.2f ms, uploaded in %.2f ms\n", opening * 1e3, upload(table, count, device) * 1e3);
    require(ferry_buffer_publish(buffer));
  } else {
    printf("opened in %.2f ms\n", opening * 1e3);
    require(ferry_buffer_wait(buffer, 60));
  }

  long wrong = 0;
#pragma omp target teams distribute parallel for is_device_ptr(table) reduction(+ : wrong)
  for (long i = 0; i < count; ++i)
    wrong += table[i] != i;
  puts(wrong == 0 ? "correct" : "WRONG");

  sleep(2); // stands for the rest of the job
  require(ferry_buffer_close(buffer));
  return wrong != 0;
}
