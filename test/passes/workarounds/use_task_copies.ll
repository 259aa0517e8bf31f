; A task's launch gets the firstprivate copy that the host version gets, and its mapped item stays.
; RUN: %opt -passes=ferry-use-task-copies %s | %check
target triple = "x86_64-pc-linux-gnu"

%arguments = type { i32, i32, ptr, ptr, ptr, ptr }
@types = private constant [2 x i64] [i64 35, i64 161]

; CHECK-LABEL: define void @task
; CHECK: [[COPY:%.*]] = load ptr, ptr %private
; CHECK: getelementptr inbounds i64, ptr %bases, i64 1
; CHECK: getelementptr i8, ptr [[COPY]],
; CHECK-NOT: i64 0
; CHECK: call i32 @__tgt_target_kernel
define void @task(ptr %arrays, ptr %mapped, ptr %private) {
  %launch = alloca %arguments
  %bases = load ptr, ptr %arrays
  %member2 = getelementptr %arguments, ptr %launch, i32 0, i32 2
  store ptr %bases, ptr %member2
  %member3 = getelementptr %arguments, ptr %launch, i32 0, i32 3
  store ptr %arrays, ptr %member3
  %member4 = getelementptr %arguments, ptr %launch, i32 0, i32 4
  store ptr %arrays, ptr %member4
  %member5 = getelementptr %arguments, ptr %launch, i32 0, i32 5
  store ptr @types, ptr %member5
  %status = call i32 @__tgt_target_kernel(ptr %launch)
  %copy = load ptr, ptr %private
  call void @__omp_offloading_1_2_main_l3(ptr %mapped, ptr %copy)
  ret void
}

declare ptr @__kmpc_omp_target_task_alloc()
declare i32 @__tgt_target_kernel(ptr)
declare void @__omp_offloading_1_2_main_l3(ptr, ptr)
