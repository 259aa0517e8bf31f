; A task's record is a variable of its creator's, so its size must be a constant.
; RUN: %opt -passes=ferry-place-task-records %s | %check
; RUN: sed 's/i64 40/i64 %bytes/' %s | %fails %opt -passes=ferry-place-task-records 2>&1 | %check --check-prefix=REFUSED
target triple = "nvptx64-nvidia-cuda"

; CHECK: alloca [{{[0-9]+}} x i8], align 16
; CHECK: call void @__ferry_make_task(ptr [[TASK:%[0-9]+]], i32 1, i1 false, i32 48, i32 8, i32 {{[0-9]+}}, ptr @body)
; CHECK-NEXT: ret ptr [[TASK]]
; REFUSED: error: {{.*}}the size of a task's variables must be a constant
define ptr @creator(i64 %bytes) {
  %task = call ptr @__kmpc_omp_task_alloc(ptr null, i32 0, i32 1, i64 40, i64 8, ptr @body)
  ret ptr %task
}

declare i32 @body(i32, ptr)
declare ptr @__kmpc_omp_task_alloc(ptr, i32, i32, i64, i64, ptr)
