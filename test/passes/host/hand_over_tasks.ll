; Ferry gets the calls for tasks if it is linked in, but not a target task that needs its own thread.
; RUN: %opt -passes=ferry-hand-over-tasks %s | %check
target triple = "x86_64-pc-linux-gnu"

declare ptr @__kmpc_omp_target_task_alloc(ptr, i32, i32, i64, i64, ptr, i64)
declare ptr @__kmpc_omp_task_alloc(ptr, i32, i32, i64, i64, ptr)
declare i32 @__kmpc_omp_task(ptr, i32, ptr)
declare i32 @__kmpc_omp_task_with_deps(ptr, i32, ptr, i32, ptr, i32, ptr)
declare void @__kmpc_set_thread_limit(ptr, i32, i32)
declare ptr @__kmpc_task_reduction_get_th_data(i32, ptr, ptr)
declare void @__tgt_target_data_update_nowait_mapper()

; CHECK-LABEL: @construct(
; CHECK: icmp sgt i32 %thread, -1
; CHECK: call void @__kmpc_set_thread_limit
define internal i32 @construct(i32 %thread, ptr %task) {
  call void @__kmpc_set_thread_limit(ptr null, i32 %thread, i32 4)
  call void @__tgt_target_data_update_nowait_mapper()
  ret i32 0
}

define internal i32 @reduction(i32 %thread, ptr %task) {
  call ptr @__kmpc_task_reduction_get_th_data(i32 %thread, ptr null, ptr null)
  call void @__tgt_target_data_update_nowait_mapper()
  ret i32 0
}

; CHECK-LABEL: @host(
; CHECK: call void @__ferry_end_task()
define internal i32 @host(i32 %thread, ptr %task) {
  ret i32 0
}

; CHECK-LABEL: @creator(
; CHECK: select {{.*}} @__ferry_target_task_alloc, ptr @__kmpc_omp_target_task_alloc
; CHECK: select {{.*}} @__ferry_task, ptr @__kmpc_omp_task
; CHECK: call ptr @__kmpc_omp_task_alloc({{.*}} @reduction)
; CHECK: select {{.*}} @__ferry_task_with_deps, ptr @__kmpc_omp_task_with_deps
define void @creator(ptr %list) {
  %first = call ptr @__kmpc_omp_target_task_alloc(ptr null, i32 0, i32 1, i64 40, i64 0, ptr @construct, i64 -1)
  call i32 @__kmpc_omp_task(ptr null, i32 0, ptr %first)
  %second = call ptr @__kmpc_omp_target_task_alloc(ptr null, i32 0, i32 1, i64 40, i64 0, ptr @reduction, i64 -1)
  call i32 @__kmpc_omp_task(ptr null, i32 0, ptr %second)
  %third = call ptr @__kmpc_omp_task_alloc(ptr null, i32 0, i32 1, i64 40, i64 0, ptr @host)
  call i32 @__kmpc_omp_task_with_deps(ptr null, i32 0, ptr %third, i32 1, ptr %list, i32 0, ptr null)
  ret void
}

; CHECK-LABEL: @region(
; CHECK: call void @__ferry_before_barrier()
; CHECK: call void @__kmpc_barrier(
; CHECK: call void @__ferry_before_barrier()
define internal void @region() {
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}

define void @forks() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 0, ptr @region)
  ret void
}

declare void @__kmpc_barrier(ptr, i32)
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)

; CHECK: declare extern_weak void @__ferry_end_task
