// An OMPT tool gets the target callbacks, in either form, and a device trace.
// RUN: %run 2>&1 | %check --check-prefixes=CHECK,EMI
// RUN: env PLAIN=1 %run 2>&1 | %check --check-prefixes=CHECK,PLAIN
#include "support.h"

#include <omp-tools.h>

static const char *const ends[] = {"", "begin", "end"};
static const char *const operations[] = {"", "alloc", "to", "from", "delete", "associate", "disassociate"};
static ompt_function_lookup_t find;
static ompt_device_t *traced;
static int records[64], disordered, buffers_out;
static double started;

#define ENTRY(name) ((name##_t)find(#name))

static void give_buffer(int device, ompt_buffer_t **buffer, size_t *bytes) {
  *bytes = 3 * sizeof(ompt_record_ompt_t) + 5;
  *buffer = malloc(*bytes);
  ++buffers_out;
}

static void take_buffer(int device, ompt_buffer_t *buffer, size_t bytes, ompt_buffer_cursor_t at, int owned) {
  for (int more = bytes != 0; more;
       more = ENTRY(ompt_advance_buffer_cursor)(traced, buffer, bytes, at, &at)) {
    const ompt_record_ompt_t *record = ENTRY(ompt_get_record_ompt)(buffer, at);
    ++records[record->type];
    const double time = ENTRY(ompt_translate_time)(traced, record->time);
    disordered += time < started - 0.1 || time > omp_get_wtime() + 0.1;
    if (record->type == ompt_callback_target_submit)
      disordered += record->record.target_kernel.end_time < record->time;
  }
  if (owned)
    free(buffer), --buffers_out;
}

static void on_initialize(int device, const char *type, ompt_device_t *handle, ompt_function_lookup_t lookup,
                          const char *documentation) {
  printf("initialize %d\n", device);
  find = lookup;
  traced = handle;
  started = omp_get_wtime();
  ENTRY(ompt_set_trace_ompt)(handle, 1, 0);
  ENTRY(ompt_start_trace)(handle, give_buffer, take_buffer);
}

static void on_finalize(int device) { printf("finalize %d with %d buffers out\n", device, buffers_out); }

static void on_load(int device, const char *file, int64_t offset, void *address, size_t bytes, void *host,
                    void *on_device, uint64_t id) {
  printf("load %.3s\n", (const char *)host + 1);
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t end, int device, ompt_data_t *task,
                      ompt_id_t id, const void *caller) {
  printf("target %d %s%s\n", kind, ends[end], task != NULL && caller != NULL && id != 0 ? "" : " incomplete");
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t end, int device, ompt_data_t *task,
                          ompt_data_t *target_task, ompt_data_t *data, const void *caller) {
  if (end == ompt_scope_begin)
    data->value = 40 + kind;
  on_target(kind, end, device, task, data->value == 40 + kind, caller);
}

static void on_data(ompt_id_t target, ompt_id_t id, ompt_target_data_op_t type, void *from, int from_device,
                    void *to, int to_device, size_t bytes, const void *caller) {
  printf("%s %zu, %d to %d%s\n", operations[type], bytes, from_device, to_device,
         target != 0 ? "" : ", by routine");
}

static void on_data_emi(ompt_scope_endpoint_t end, ompt_data_t *target_task, ompt_data_t *data, ompt_id_t *id,
                        ompt_target_data_op_t type, void *from, int from_device, void *to, int to_device,
                        size_t bytes, const void *caller) {
  if (end == ompt_scope_begin)
    *id = 77;
  else if (*id == 77)
    on_data(data != NULL ? data->value : 0, *id, type, from, from_device, to, to_device, bytes, caller);
}

static void on_submit(ompt_id_t target, ompt_id_t id, unsigned teams) { printf("submit %u\n", teams); }

static void on_submit_emi(ompt_scope_endpoint_t end, ompt_data_t *data, ompt_id_t *id, unsigned teams) {
  printf("submit %u %s\n", teams, ends[end]);
}

static void on_map_emi(ompt_data_t *data, unsigned count, void **host, void **device, size_t *bytes,
                       unsigned *flags, const void *caller) {
  printf("map %u: %zu bytes, flags %u\n", count, bytes[0], flags[0]);
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *data) {
  const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
#define SET(event, function) set(ompt_callback_##event, (ompt_callback_t)(function))
  SET(device_initialize, on_initialize);
  SET(device_finalize, on_finalize);
  SET(device_load, on_load);
  if (getenv("PLAIN") != NULL) {
    SET(target, on_target);
    SET(target_data_op, on_data);
    SET(target_submit, on_submit);
  } else {
    SET(target_emi, on_target_emi);
    SET(target_data_op_emi, on_data_emi);
    SET(target_submit_emi, on_submit_emi);
    SET(target_map_emi, on_map_emi);
  }
  return 1;
}

static void finalize(ompt_data_t *data) {}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
  return &tool;
}

int main(void) {
  int a[10] = {0};
  // CHECK: initialize 0
  // CHECK-NEXT: load ELF
  // CHECK-NEXT: target 1 begin
  // CHECK-NEXT: alloc 40, 1 to 0
  // EMI-NEXT: map 1: 40 bytes, flags 3
  // CHECK-NEXT: to 40, 1 to 0
  // PLAIN-NEXT: submit 2
  // EMI-NEXT: submit 2 begin
  // EMI-NEXT: submit 2 end
  // CHECK-NEXT: from 40, 0 to 1
  // CHECK-NEXT: delete 40, 0 to -1
  // CHECK-NEXT: target 1 end
#pragma omp target teams num_teams(2) map(a)
  a[omp_get_team_num()] = 1;

  // CHECK-NEXT: alloc 8, 1 to 0, by routine
  // CHECK-NEXT: to 8, 1 to 0, by routine
  // CHECK-NEXT: delete 8, 0 to -1, by routine
  void *memory = omp_target_alloc(8, DEVICE);
  upload(memory, a, 8);
  omp_target_free(memory, DEVICE);

  ENTRY(ompt_flush_trace)(traced);
  // CHECK-NEXT: trace: 2 targets, 7 data operations, 1 kernel, 0 out of order
  printf("trace: %d targets, %d data operations, %d kernel, %d out of order\n", records[ompt_callback_target],
         records[ompt_callback_target_data_op], records[ompt_callback_target_submit], disordered);

  ENTRY(ompt_pause_trace)(traced, 1);
  // CHECK-NEXT: target 12 begin
  // CHECK-NEXT: target 12 end
#pragma omp target update to(a) nowait
#pragma omp taskwait
  ENTRY(ompt_flush_trace)(traced);
  // CHECK-NEXT: still 2
  printf("still %d\n", records[ompt_callback_target]);
  // CHECK-NEXT: finalize 0 with 0 buffers out
}
